#include "job/runs.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"
#include "fetch/input.h"

static const char *const conclusion_names[CONCLUSION_COUNT] = {
    [CONCLUSION_GREEN] = "green",           [CONCLUSION_RED] = "red",
    [CONCLUSION_CANCELLED] = "cancelled",   [CONCLUSION_SKIPPED] = "skipped",
    [CONCLUSION_UNAPPROVED] = "unapproved", [CONCLUSION_UNSTARTED] = "unstarted",
};

static const char *const trigger_names[] = {
    [TRIGGER_BRANCH] = "branch",
    [TRIGGER_PULL_REQUEST] = "pull-request",
};

static const Field workflow_run_fields[] = {
    {FIELD(WorkflowRun, id, FIELD_COUNT)},
    {FIELD(WorkflowRun, workflow, FIELD_COUNT)},
    {FIELD(WorkflowRun, attempt, FIELD_COUNT)},
    {FIELD(WorkflowRun, trigger, FIELD_ENUM), FIELD_NAMES(trigger_names)},
    {FIELD(WorkflowRun, conclusion, FIELD_ENUM), FIELD_NAMES(conclusion_names)},
    {FIELD(WorkflowRun, name, FIELD_TEXT)},
    {FIELD(WorkflowRun, event, FIELD_TEXT)},
    {FIELD(WorkflowRun, author, FIELD_TEXT)},
    {FIELD(WorkflowRun, commit, FIELD_TEXT)},
    {FIELD(WorkflowRun, branch, FIELD_TEXT)},
    {FIELD(WorkflowRun, is_revert, FIELD_BOOL)},
    {FIELD(WorkflowRun, owner, FIELD_TEXT)},
    {FIELD(WorkflowRun, base, FIELD_TEXT)},
    {FIELD(WorkflowRun, created, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(WorkflowRun, workflow_run, workflow_run_fields, 0);

static const Field run_job_fields[] = {
    {FIELD(RunJob, id, FIELD_COUNT)},
    {FIELD(RunJob, run, FIELD_COUNT)},
    {FIELD(RunJob, attempt, FIELD_COUNT)},
    {FIELD(RunJob, name, FIELD_TEXT), .required = true},
    {FIELD(RunJob, runner, FIELD_TEXT)},
    {FIELD(RunJob, labels, FIELD_WORDS)},
    {FIELD(RunJob, conclusion, FIELD_ENUM), FIELD_NAMES(conclusion_names)},
    {0},
};
SCHEMA_DEFINE(RunJob, run_job, run_job_fields, 0);

static const Field pull_request_fields[] = {
    {FIELD(PullRequest, head, FIELD_TEXT)},
    {FIELD(PullRequest, base, FIELD_TEXT)},
    {FIELD(PullRequest, merged, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(PullRequest, pull_request, pull_request_fields, 0);

static const char *text_in(const json_t *object, const char *member, const char *key)
{
    return json_text_at(json_object_get(object, member), key);
}

static char *time_at(const json_t *object, const char *key)
{
    return pattern_capture("^([\\dT:-]+Z)$", json_text_at(object, key));
}

static Conclusion conclusion_of(const json_t *answer)
{
    const char *conclusion = json_text_at(answer, "conclusion");
    if (!conclusion)
        return CONCLUSION_NONE;
    if (text_equal(conclusion, "success"))
        return CONCLUSION_GREEN;
    if (strv_has(WORDS("failure", "timed_out"), conclusion))
        return CONCLUSION_RED;
    if (text_equal(conclusion, "cancelled"))
        return CONCLUSION_CANCELLED;
    if (text_equal(conclusion, "action_required"))
        return CONCLUSION_UNAPPROVED;
    if (text_equal(conclusion, "startup_failure"))
        return CONCLUSION_UNSTARTED;
    return CONCLUSION_SKIPPED;
}

/* A run that a person started may have been given any commit and options. */
static Trigger trigger_of(const char *event)
{
    if (strv_has(WORDS("push", "schedule"), event))
        return TRIGGER_BRANCH;
    if (strv_has(WORDS("pull_request", "pull_request_target"), event))
        return TRIGGER_PULL_REQUEST;
    return TRIGGER_OTHER;
}

static WorkflowRun *workflow_run_read(const json_t *answer)
{
    WorkflowRun *run = workflow_run_new();
    run->id = json_number_at(answer, "id");
    run->workflow = json_number_at(answer, "workflow_id");
    run->attempt = MAX(json_number_at(answer, "run_attempt"), 1);
    run->name = g_strdup(text_or(json_text_at(answer, "name"), "(unnamed)"));
    run->event = g_strdup(json_text_at(answer, "event"));
    run->trigger = trigger_of(run->event);
    run->conclusion = conclusion_of(answer);
    run->commit = pattern_capture("^([0-9a-f]{40})$", json_text_at(answer, "head_sha"));
    run->branch = g_strdup(json_text_at(answer, "head_branch"));
    run->owner = g_strdup(text_in(json_object_get(answer, "head_repository"), "owner", "login"));
    run->author = g_strdup(text_or(text_in(answer, "actor", "login"), run->owner));
    run->is_revert = pattern_match("(?i)^(?:\\[[^]]*\\] ?)*revert\\b",
                                   text_in(answer, "head_commit", "message"), NULL);
    const json_t *pull = json_array_get(json_object_get(answer, "pull_requests"), 0);
    run->base = g_strdup(text_in(pull, "base", "ref"));
    run->created = time_at(answer, "created_at");
    return run;
}

WorkflowRun *workflow_run_fetch(const char *repository, gint64 id, GError **error)
{
    g_autoptr(json_t) answer =
        github_get(error, "%s/actions/runs/%" G_GINT64_FORMAT, repository, id);
    return answer ? workflow_run_read(answer) : NULL;
}

int workflow_run_compare(const WorkflowRun *a, const WorkflowRun *b)
{
    if (a->created && b->created && !text_equal(a->created, b->created))
        return strcmp(b->created, a->created);
    return (a->id < b->id) - (a->id > b->id);
}

static int compare_runs(const void *a, const void *b)
{
    return workflow_run_compare(*(WorkflowRun *const *)a, *(WorkflowRun *const *)b);
}

GPtrArray *workflow_runs_fetch(const char *path, size_t enough, GError **error)
{
    g_autoptr(GPtrArray) answers = github_list("workflow_runs", enough, error, "%s", path);
    if (!answers)
        return NULL;
    GPtrArray *runs = g_ptr_array_new_with_free_func(workflow_run_free);
    ARRAY_EACH (json_t, answer, answers)
        g_ptr_array_add(runs, workflow_run_read(answer));
    g_ptr_array_sort(runs, compare_runs);
    return runs;
}

static RunJob *run_job_read(const json_t *answer)
{
    RunJob *job = run_job_new();
    job->id = json_number_at(answer, "id");
    job->run = json_number_at(answer, "run_id");
    job->attempt = MAX(json_number_at(answer, "run_attempt"), 1);
    job->name = g_strdup(text_or(json_text_at(answer, "name"), "(unnamed)"));
    job->conclusion = conclusion_of(answer);
    if (*text_or(json_text_at(answer, "runner_name"), ""))
        job->runner = g_strdup(json_text_at(answer, "runner_name"));
    size_t index = 0;
    const json_t *label = NULL;
    json_array_foreach (json_object_get(answer, "labels"), index, label)
        strv_add(&job->labels, text_or(json_string_value(label), ""));
    return job;
}

RunJob *run_job_fetch(const char *repository, const char *id, GError **error)
{
    g_autoptr(json_t) answer = github_get(error, "%s/actions/jobs/%s", repository, id);
    return answer ? run_job_read(answer) : NULL;
}

/* When only some jobs are run again, GitHub lists the others again too, under new ids. */
static bool is_carried_over(const GPtrArray *answers, const json_t *job)
{
    ARRAY_EACH (json_t, other, answers) {
        bool is_earlier = json_number_at(other, "run_attempt") < json_number_at(job, "run_attempt");
        if (is_earlier && json_text_at(job, "started_at") &&
            conclusion_of(job) == conclusion_of(other) &&
            text_equal(json_text_at(job, "name"), json_text_at(other, "name")) &&
            text_equal(json_text_at(job, "started_at"), json_text_at(other, "started_at")))
            return true;
    }
    return false;
}

static int compare_attempts(const void *a, const void *b)
{
    const RunJob *first = *(RunJob *const *)a;
    const RunJob *second = *(RunJob *const *)b;
    return (int)(first->attempt - second->attempt);
}

GPtrArray *run_jobs_fetch(const char *repository, gint64 run, GError **error)
{
    g_autoptr(GPtrArray) answers =
        github_list("jobs", ALL_ITEMS, error,
                    "%s/actions/runs/%" G_GINT64_FORMAT "/jobs?filter=all", repository, run);
    if (!answers)
        return NULL;
    GPtrArray *jobs = g_ptr_array_new_with_free_func(run_job_free);
    ARRAY_EACH (json_t, answer, answers)
        if (!is_carried_over(answers, answer))
            g_ptr_array_add(jobs, run_job_read(answer));
    g_ptr_array_sort(jobs, compare_attempts);
    return jobs;
}

bool run_jobs_have_same_labels(const RunJob *a, const RunJob *b)
{
    STRV_EACH (label, a->labels)
        if (!strv_has(b->labels, *label))
            return false;
    return a->labels && strv_count(a->labels) == strv_count(b->labels);
}

char *run_job_url(const char *repository, const RunJob *job)
{
    return g_strdup_printf("%s/%s/actions/runs/%" G_GINT64_FORMAT "/job/%" G_GINT64_FORMAT,
                           github_server(), repository, job->run, job->id);
}

/* An annotation has the words that the runner would have logged. */
static Failure *stop_in_annotation(const char *message)
{
    g_autofree char *first_line = text_first_line(message);
    g_autofree char *line = g_strconcat("##[error]", first_line, "\n", NULL);
    g_autoptr(Log) log = log_parse(line, strlen(line));
    Failure *stop = log->failures->len ? log->failures->pdata[0] : NULL;
    if (!stop || stop->what.name ||
        (stop->fault.kind != KIND_TIMEOUT && stop->fault.kind != KIND_INFRASTRUCTURE))
        return NULL;
    if (text_has(message, "while awaiting a runner")) {
        stop->fault.kind = KIND_INFRASTRUCTURE;
        text_set(&stop->fault.signature, NULL);
    }
    stop->fault.line = 0;
    return failure_copy(stop);
}

Failure *run_job_find_stop(const char *repository, const RunJob *job, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(GPtrArray) annotations =
        github_list(NULL, ALL_ITEMS, &problem, "%s/check-runs/%" G_GINT64_FORMAT "/annotations",
                    repository, job->id);
    if (!annotations) {
        if (!error_is(problem, ERROR_NOT_FOUND))
            fail_with(error, &problem);
        return NULL;
    }
    g_autoptr(Failure) outage = NULL;
    ARRAY_EACH (json_t, annotation, annotations) {
        g_autoptr(Failure) stop =
            stop_in_annotation(text_or(json_text_at(annotation, "message"), ""));
        if (stop && stop->fault.kind == KIND_TIMEOUT)
            return g_steal_pointer(&stop);
        if (!outage)
            outage = g_steal_pointer(&stop);
    }
    return g_steal_pointer(&outage);
}

static Log *read_log_file(const char *repository, const RunJob *job, JobLogFile *source,
                          GError **error)
{
    G_GNUC_UNUSED g_autoptr(Lock) in_use = github_hold_cache("logs");
    g_autofree char *file = github_job_log(repository, job->id, error);
    if (!file)
        return NULL;
    g_autoptr(GPtrArray) logs = input_read_logs(file, "the job's log", error);
    if (!logs) {
        remove(file); /* A proxy's page must not stay cached as the log. */
        return NULL;
    }
    source->whole = github_log_is_whole(file);
    source->file = g_steal_pointer(&file);
    return g_ptr_array_steal_index(logs, 0);
}

/* The log of a job that was stopped says at most that it was cancelled. */
static void forget_stop(Log *log)
{
    for (guint i = log->failures->len; i-- > 0;) {
        const Failure *failure = log->failures->pdata[i];
        if (!failure->what.name &&
            (failure->fault.kind == KIND_INFRASTRUCTURE || failure->fault.kind == KIND_TIMEOUT))
            g_ptr_array_remove_index(log->failures, i);
    }
}

/* Makes *log if there is none, and GitHub says something of the job. */
static void add_stop(const char *repository, const RunJob *job, Log **log, JobLogFile *source)
{
    bool cancelled = job->conclusion == CONCLUSION_CANCELLED;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Failure) stop = run_job_find_stop(repository, job, &problem);
    source->stop_is_unknown = cancelled && problem;
    bool is_news = stop && (stop->fault.kind == KIND_TIMEOUT || !source->whole);
    if (!is_news && !source->stop_is_unknown)
        return;
    if (!*log)
        *log = log_new();
    forget_stop(*log);
    if (stop)
        g_ptr_array_add((*log)->failures, g_steal_pointer(&stop));
    else
        text_take(&(*log)->unexplained,
                  g_strconcat("it was cancelled, perhaps at its time limit; the cause could not "
                              "be read: ",
                              problem->message, NULL));
}

Log *run_job_read_log(const char *repository, const RunJob *job, JobLogFile *source, GError **error)
{
    if (job->conclusion == CONCLUSION_NONE) {
        fail(error, ERROR_RUNNING,
             "the job '%s' is still running; GitHub gives its log when it has finished", job->name);
        return NULL;
    }
    JobLogFile found = {0};
    g_autoptr(GError) problem = NULL;
    Log *log = read_log_file(repository, job, &found, &problem);
    bool has_none = error_is(problem, ERROR_NOT_FOUND) || error_is(problem, ERROR_INPUT);
    bool may_be_stopped = job->conclusion == CONCLUSION_CANCELLED ||
                          (job->conclusion == CONCLUSION_RED && !found.whole);
    if ((log || has_none) && may_be_stopped)
        add_stop(repository, job, &log, &found);
    if (!log) {
        fail_with(error, &problem);
        return NULL;
    }
    text_set(&log->name, job->name);
    if (!source && found.file && !found.whole)
        ui_note_once("the log of '%s' ends before the job does", job->name);
    if (source)
        *source = found;
    else
        g_free(found.file);
    return log;
}

static PullRequest *pull_request_read(const json_t *answer)
{
    PullRequest *pull = pull_request_new();
    pull->head = pattern_capture("^([0-9a-f]{40})$", text_in(answer, "head", "sha"));
    pull->base = g_strdup(text_in(answer, "base", "ref"));
    pull->merged = time_at(answer, "merged_at");
    return pull;
}

PullRequest *pull_request_fetch(const char *repository, const char *number, GError **error)
{
    g_autoptr(json_t) answer = github_get(error, "%s/pulls/%s", repository, number);
    g_autoptr(PullRequest) pull = pull_request_read(answer);
    if (pull->head)
        return g_steal_pointer(&pull);
    if (answer)
        fail(error, ERROR_NOT_FOUND, "GitHub names no commit for '%s'", number);
    return NULL;
}

/* A run does not list a pull request that comes from a fork, so it is found by its branch. */
PullRequest *pull_request_of_run(const char *repository, const WorkflowRun *run)
{
    if (!run->owner || !run->branch)
        return NULL;
    g_autofree char *head = g_strjoin(":", run->owner, run->branch, NULL);
    g_autofree char *escaped = g_uri_escape_string(head, NULL, FALSE);
    g_autoptr(json_t) pulls = github_get(NULL, "%s/pulls?state=all&head=%s", repository, escaped);
    size_t index = 0;
    const json_t *pull = NULL;
    /* The newest is first, and a branch may have served again for a later one. */
    json_array_foreach (pulls, index, pull)
        if (!run->created || g_strcmp0(json_text_at(pull, "created_at"), run->created) <= 0)
            return pull_request_read(pull);
    return NULL;
}
