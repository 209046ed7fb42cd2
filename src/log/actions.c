/* The GitHub Actions runner's own lines: the job's preamble, step headers and errors. */
#include "log/scanner.h"

#include "base/limits.h"

#define MOST_ENTRIES 512

static void read_action(Scanner *scanner)
{
    const StepHeader *step = &scanner->step;
    Log *log = scanner->log;
    const char *name = map_get(step->with, "name");
    if (intel_llvm_read_action(scanner))
        return;
    unreplayed_read_action(scanner);
    if (name && text_after(step->title, "actions/upload-artifact") &&
        strv_count(log->uploads) < MOST_ENTRIES)
        strv_add_once(&log->uploads, name);
    if (name && text_after(step->title, "actions/download-artifact") && !scanner->reading->testing)
        text_set_if_unknown(&log->toolchain_used, name);
}

/* Build and test workflows take the same input, but only a test job names a file to unpack. */
static void read_inputs(Scanner *scanner)
{
    char *const *inputs = scanner->step.with;
    const char *artifact =
        text_or(map_get(inputs, "toolchain_artifact"), map_get(inputs, "sycl_toolchain_artifact"));
    const char *image = text_or(map_get(inputs, "image"), text_or(map_get(inputs, "build_image"),
                                                                  map_get(inputs, "docker_image")));
    STRV_EACH (input, inputs)
        scanner->log->old_binaries |= g_str_has_suffix(*input, "binaries_artifact=in-container");
    if (artifact && *artifact && !map_get(inputs, "build_cache_root"))
        text_set(&scanner->log->toolchain_used, artifact);
    if (image && *image)
        text_set(&scanner->log->image, image);
}

static bool is_action(const StepHeader *step)
{
    return step->with || pattern_match("^(?:\\./[\\w./-]*actions/|[\\w./-]+@)", step->title, NULL);
}

JobStep *actions_latest_step(const Scanner *scanner)
{
    const GPtrArray *list = scanner->log->job_steps.list;
    return list->len ? list->pdata[list->len - 1] : NULL;
}

/* Comes before the script is read, since that changes the header's variables. */
static void keep_step(Scanner *scanner)
{
    const StepHeader *header = &scanner->step;
    GPtrArray *list = scanner->log->job_steps.list;
    scanner->lost_steps |=
        !header->grouped || list->len >= MOST_JOB_STEPS || header->script->len >= LIMIT_LINE_BYTES;
    if (scanner->lost_steps || scanner->job_ended)
        return;
    JobStep *step = job_step_new();
    g_ptr_array_add(list, step);
    step->line = header->line;
    step->began = header->began;
    if (!header->shell) {
        step->uses = g_strdup(header->title);
        return;
    }
    step->run = g_strdup(header->script->str);
    step->shell = pattern_replace("^shell: (?:/\\S*/)?", header->shell, "");
    STRV_EACH (entry, header->environment)
        if (pattern_match("^[A-Za-z_]\\w*=", *entry, NULL))
            strv_add(&step->environment, *entry);
}

void actions_end_header(Scanner *scanner)
{
    StepHeader *step = &scanner->step;
    if (step->part == HEADER_NONE)
        return;
    bool inputs = step->part == HEADER_INPUTS;
    step->part = HEADER_NONE;
    if (!inputs)
        keep_step(scanner);
    if (inputs)
        read_inputs(scanner);
    else if (is_action(step))
        read_action(scanner);
    else if (!intel_llvm_read_script(scanner))
        script_read_step(scanner);
    scanner_follow_steps(scanner);
}

static void start_header(Scanner *scanner, const Line *line, HeaderPart part, const char *title)
{
    StepHeader *step = &scanner->step;
    step->part = part;
    step->grouped = line->text[0] == '#';
    step->indent = line->indent;
    step->line = line->number;
    step->began = line_time(line);
    step->lists_devices = false;
    scanner->reading->time_limit = 0;
    text_set(&step->title, title);
    text_set(&step->shell, NULL);
    g_string_truncate(step->script, 0);
    strv_replace(&step->with, NULL);
    strv_replace(&step->environment, NULL);
    scanner->reading->pasted &= !step->grouped;
}

/* The further lines of a value stand as they are, without the indentation of an entry. */
static void read_entry(StepHeader *step, GStrv *map, const Line *line)
{
    guint count = strv_count(*map);
    if (!count)
        step->entry_indent = line->indent;
    Match match;
    bool is_entry = pattern_match("^([\\w.-]+):(?: |$)", line->text, &match) &&
                    (!step->grouped || line->indent == step->entry_indent);
    if (is_entry && count < MOST_ENTRIES) {
        g_autofree char *name = match_group(&match, 1);
        map_set(map, name, match_rest(&match));
    } else if (!is_entry && count && step->grouped && line->length &&
               strlen((*map)[count - 1]) < LIMIT_LINE_BYTES) {
        char **last = &(*map)[count - 1];
        text_take(last, g_strconcat(*last, "\n", line->text, NULL));
    }
}

/* A script may hold any line. The runner names its shell after it, and then its variables. */
static bool is_in_script(const StepHeader *step)
{
    return step->part == HEADER_SCRIPT && step->grouped && step->script->len && !step->shell;
}

static bool feed_header(void *state, const Line *line)
{
    Scanner *scanner = state;
    StepHeader *step = &scanner->step;
    const char *text = line->text;

    if (text_after(text, "##[") || text_after(text, "```") ||
        (!step->grouped && *text && line->indent <= step->indent)) {
        actions_end_header(scanner);
        return false;
    }
    if (step->part == HEADER_SCRIPT && text_after(text, "shell: ")) {
        text_set(&step->shell, text);
        if (pattern_match("(?i)\\.exe\\b", text, NULL))
            text_set(&scanner->log->os, "windows");
    } else if (step->part == HEADER_SCRIPT && !step->script->len && text_equal(text, "with:")) {
        step->part = HEADER_WITH;
    } else if (step->part != HEADER_INPUTS && text_equal(text, "env:") && !is_in_script(step)) {
        step->part = HEADER_ENV;
    } else if (step->part != HEADER_SCRIPT) {
        read_entry(step, step->part == HEADER_ENV ? &step->environment : &step->with, line);
    } else if (step->script->len < LIMIT_LINE_BYTES) {
        g_string_append_printf(step->script, "%*s%s\n", step->grouped ? (int)line->indent : 0, "",
                               text);
    }
    return true;
}

static bool read_preamble(Scanner *scanner, const Line *line)
{
    Log *log = scanner->log;
    const char *text = line->text;
    const char *rest = NULL;
    Match match;
    if (text_after(text, "Uses: ") &&
        pattern_match("^Uses: ([\\w.-]+/[\\w.-]+)/\\S*?(?:@\\S+ \\(|@)([0-9a-f]{40})", text,
                      &match)) {
        text_take(&log->workflow.repository, match_group(&match, 1));
        text_take(&log->workflow.commit, match_group(&match, 2));
        scanner_note_line(scanner, "commit", line->number);
    } else if ((rest = text_after(text, "Complete job name: "))) {
        text_set_if_unknown(&log->name, rest);
    } else if (text_after(text, "##[command]") &&
               pattern_match("docker (?:--config \\S+ )?pull (\\S+)$", text, &match) &&
               !map_get(log->lines, "image")) {
        text_take(&log->image, match_group(&match, 1));
        scanner_note_line(scanner, "image", line->number);
    } else if (text_after(text, "Digest: sha256:") && log->image && !scanner->step.shell) {
        text_set_if_unknown(&log->image_digest, text + strlen("Digest: "));
    } else if (text_equal(text, "##[group] Inputs")) {
        start_header(scanner, line, HEADER_INPUTS, "");
    } else {
        return false;
    }
    return true;
}

static bool feed(void *state, const Line *line)
{
    Scanner *scanner = state;
    const char *text = line->text;
    const char *title = text_after(text, "##[group]Run ");
    if (!title && scanner->reading->pasted && !scanner->reading->testing)
        title = text_after(text, "Run ");
    if (title) {
        /* In a paste, a line that starts with "Run" may be anything: it ends no step. */
        if (*text == '#')
            scanner_end_step(scanner, NULL);
        job_steps_note_time(&scanner->log->job_steps, line);
        start_header(scanner, line, HEADER_SCRIPT, title);
        return true;
    }
    if (text_after(text, "##[error]Process completed") ||
        text_after(text, "Error: Process completed")) {
        job_steps_note_time(&scanner->log->job_steps, line);
        if (actions_latest_step(scanner))
            actions_latest_step(scanner)->failed = true;
        scanner_end_step(scanner, strstr(text, "Process"));
        return true;
    }
    if (text_after(text, "Post job cleanup") || text_after(text, "Cleaning up orphan") ||
        text_after(text, "Finished: SUCCESS")) {
        scanner_end_step(scanner, NULL);
        job_steps_note_time(&scanner->log->job_steps, line);
        scanner->job_ended = true;
        return true;
    }
    if (text_after(text, "##[endgroup]") || text_after(text, "```")) {
        reading_end(scanner->reading, END_OF_OUTPUT);
        return true;
    }
    return !scanner->reading->testing && read_preamble(scanner, line);
}

static ReaderMode mode(const void *state)
{
    return ((const Scanner *)state)->step.part != HEADER_NONE ? READER_IS_OPEN : READER_WAITS;
}

const Reader actions_reader = {
    .first_bytes = "#`CDEFPU",
    .feed = {[FEED_BLOCK] = feed_header, [FEED_LINE] = feed},
    .mode = mode,
};
