#include "job/runs.h"

#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"
#include "fetch/input.h"

static const char *const conclusion_names[CONCLUSION_COUNT] = {
    [CONCLUSION_GREEN] = "green",
    [CONCLUSION_RED] = "red",
    [CONCLUSION_CANCELLED] = "cancelled",
    [CONCLUSION_SKIPPED] = "skipped",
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
    {FIELD(WorkflowRun, commit, FIELD_TEXT)},
    {FIELD(WorkflowRun, branch, FIELD_TEXT)},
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
    {0},
};
SCHEMA_DEFINE(PullRequest, pull_request, pull_request_fields, 0);

static const char *text_in(const json_t *object, const char *member, const char *key)
{
    return json_text_at(json_object_get(object, member), key);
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

WorkflowRun *workflow_run_read(const json_t *answer)
{
    WorkflowRun *run = workflow_run_new();
    run->id = json_number_at(answer, "id");
    run->workflow = json_number_at(answer, "workflow_id");
    run->attempt = MAX(json_number_at(answer, "run_attempt"), 1);
    run->trigger = trigger_of(json_text_at(answer, "event"));
    run->conclusion = conclusion_of(answer);
    run->commit = pattern_capture("^([0-9a-f]{40})$", json_text_at(answer, "head_sha"));
    run->branch = g_strdup(json_text_at(answer, "head_branch"));
    run->owner = g_strdup(text_in(json_object_get(answer, "head_repository"), "owner", "login"));
    const json_t *pull = json_array_get(json_object_get(answer, "pull_requests"), 0);
    run->base = g_strdup(text_in(pull, "base", "ref"));
    run->created = pattern_capture("^([\\dT:-]+Z)$", json_text_at(answer, "created_at"));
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
static bool is_carried_over(const json_t *answers, const json_t *job)
{
    size_t index = 0;
    const json_t *other = NULL;
    json_array_foreach (answers, index, other) {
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
    g_autofree char *path =
        g_strdup_printf("%s/actions/runs/%" G_GINT64_FORMAT "/jobs?filter=all", repository, run);
    g_autoptr(json_t) answers = github_list(path, "jobs", error);
    if (!answers)
        return NULL;
    GPtrArray *jobs = g_ptr_array_new_with_free_func(run_job_free);
    size_t index = 0;
    const json_t *answer = NULL;
    json_array_foreach (answers, index, answer)
        if (!is_carried_over(answers, answer))
            g_ptr_array_add(jobs, run_job_read(answer));
    g_ptr_array_sort(jobs, compare_attempts);
    return jobs;
}

char *run_job_url(const char *repository, const RunJob *job)
{
    return g_strdup_printf("%s/%s/actions/runs/%" G_GINT64_FORMAT "/job/%" G_GINT64_FORMAT,
                           github_server(), repository, job->run, job->id);
}

Log *run_job_read_log(const char *repository, const RunJob *job, char **file, GError **error)
{
    if (job->conclusion == CONCLUSION_NONE) {
        fail(error, ERROR_RUNNING,
             "the job '%s' is still running; GitHub gives its log when it has finished", job->name);
        return NULL;
    }
    g_autofree char *path = github_job_log(repository, job->id, error);
    if (!path)
        return NULL;
    g_autoptr(GPtrArray) logs = input_read_logs(path, "the job's log", error);
    if (!logs) {
        remove(path); /* A proxy's page must not stay cached as the log. */
        return NULL;
    }
    Log *log = g_ptr_array_steal_index(logs, 0);
    text_set(&log->name, job->name);
    if (file)
        *file = g_steal_pointer(&path);
    return log;
}

static PullRequest *pull_request_read(const json_t *answer)
{
    PullRequest *pull = pull_request_new();
    pull->head = pattern_capture("^([0-9a-f]{40})$", text_in(answer, "head", "sha"));
    pull->base = g_strdup(text_in(answer, "base", "ref"));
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
    return json_array_size(pulls) ? pull_request_read(json_array_get(pulls, 0)) : NULL;
}
