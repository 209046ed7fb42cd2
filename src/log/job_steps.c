#include "log/job_steps.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/complaints.h"
#include "failure/diagnose.h"
#include "failure/signature.h"

#define MOST_TITLE_CHARS 60
#define VARIABLES .pattern = VARIABLE_NAME, .expected = "a variable's name"

static const Field source_fields[] = {
    {FIELD(Source, repository, FIELD_TEXT), .pattern = REPOSITORY_NAME, .expected = "OWNER/NAME"},
    {FIELD(Source, commit, FIELD_TEXT), .pattern = REVISION_NAME,
     .expected = "a commit, tag or branch"},
    {FIELD(Source, parents, FIELD_WORDS), .pattern = FULL_SHA, .expected = "a full commit SHA"},
    {0},
};
SCHEMA_DEFINE(Source, source, source_fields, 0);

static const Field job_step_fields[] = {
    {FIELD(JobStep, run, FIELD_TEXT), .as_block = true},
    {FIELD(JobStep, shell, FIELD_TEXT)},
    {FIELD(JobStep, checkout, FIELD_OBJECT), .schema = &source_schema},
    {FIELD(JobStep, with_history, FIELD_BOOL)},
    {FIELD(JobStep, uses, FIELD_TEXT)},
    {FIELD(JobStep, directory, FIELD_TEXT)},
    {FIELD(JobStep, environment, FIELD_MAP), VARIABLES},
    {FIELD(JobStep, failed, FIELD_BOOL)},
    {FIELD(JobStep, seconds, FIELD_COUNT)},
    {0},
};
SCHEMA_DEFINE(JobStep, job_step, job_step_fields, 0);

static const Field job_steps_fields[] = {
    {FIELD(JobSteps, workspace, FIELD_TEXT), .pattern = WORKSPACE_PATH,
     .expected = "a plain absolute path, such as /home/runner/work/NAME/NAME"},
    {FIELD(JobSteps, environment, FIELD_MAP), VARIABLES},
    {FIELD(JobSteps, list, FIELD_LIST), .schema = &job_step_schema},
    {FIELD(JobSteps, agree_with, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(JobSteps, job_steps, job_steps_fields, 0);

gint64 job_steps_find_line(const JobSteps *steps, gint64 line)
{
    gint64 number = 0;
    ARRAY_EACH (JobStep, step, steps->list)
        number += step->line <= line;
    return number;
}

gint64 line_time(const Line *line)
{
    g_autofree char *stamp = pattern_capture("^([\\dT:.-]+Z)", line->stamp);
    g_autoptr(GDateTime) time = stamp ? g_date_time_new_from_iso8601(stamp, NULL) : NULL;
    return time ? g_date_time_to_unix(time) : 0;
}

void job_steps_note_time(JobSteps *steps, const Line *line)
{
    if (!steps->list->len)
        return;
    JobStep *latest = steps->list->pdata[steps->list->len - 1];
    if (latest->began)
        latest->seconds = MAX(line_time(line) - latest->began, 0);
    latest->began = 0;
}

char *job_step_title(const JobStep *step)
{
    if (!step->run)
        return g_strdup(text_or(step->uses, "actions/checkout"));
    g_autofree char *line = pattern_capture("(?m)^\\s*(?!set )([^#\\s].*)", step->run);
    return text_shorten(text_or(line, ""), MOST_TITLE_CHARS);
}

/* Silence gets words too, or it would match whatever ends with the same code. */
Failure *job_step_failure(const JobStep *step, const char *error_line, char *const *last_lines)
{
    const char *last_line = last_lines ? last_lines[strv_count(last_lines) - 1] : "";
    Failure *failure = failure_create(RUNNER_UNKNOWN, NULL, step->line);
    Fault *fault = &failure->fault;
    fault->basis = BASIS_OUTPUT;
    g_autofree char *code = pattern_capture("exit code (\\d+)", error_line);
    g_autofree char *words = g_utf8_make_valid(*last_line ? last_line : "it printed nothing", -1);
    text_take(&words, pattern_replace("^## ?\\[error\\]", words, ""));
    if (code)
        fault_set_ending(fault, ending_from_code(code));
    g_autofree char *end = strv_join("\n", last_lines);
    g_autoptr(Excerpt) output = excerpt_from_text(end, strlen(end));
    g_auto(Fault) complaint = {0};
    if (diagnose(output, 0, OUTPUT_OF_FAILURE, &complaint) && complaint.basis == BASIS_COMPLAINT &&
        complaint_is_finding(complaint.message)) {
        fault->basis = BASIS_COMPLAINT;
        text_set(&words, complaint.message);
    }
    fault_set_message(fault, words);
    fault->kind = KIND_CHECK;
    fault->signature = signature_make(KIND_CHECK, words, false, NULL);
    return failure;
}
