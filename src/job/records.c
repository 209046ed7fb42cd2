#include "job/records.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "fetch/github.h"
#include "fetch/input.h"

static const char *const log_state_names[] = {
    [LOG_READ] = "read",
    [LOG_EXPIRED] = "expired",
    [LOG_ABSENT] = "absent",
};

static const Field showing_fields[] = {
    {FIELD(Showing, state, FIELD_ENUM), FIELD_NAMES(log_state_names), .required = true},
    {FIELD(Showing, failures, FIELD_LIST), .schema = &failure_schema},
    {FIELD(Showing, unexplained, FIELD_TEXT)},
    {FIELD(Showing, device, FIELD_OBJECT), .schema = &device_schema},
    {FIELD(Showing, roll, FIELD_OBJECT), .schema = &roll_schema},
    {0},
};
SCHEMA_DEFINE(Showing, showing, showing_fields, 1);

/* This is the form in which the jobs of a run are stored. */
typedef struct {
    GPtrArray *jobs;
} JobList;
SCHEMA_DECLARE(JobList, job_list)

static const Field job_list_fields[] = {
    {FIELD(JobList, jobs, FIELD_LIST), .schema = &run_job_schema, .required = true},
    {0},
};
SCHEMA_DEFINE(JobList, job_list, job_list_fields, 1);

struct Records {
    char *repository;
    double deadline;
    GError *trouble;
    GHashTable *run_lists;            /* These are found by the path of their request, */
    GHashTable *job_lists, *showings; /* and these by their file in the store. */
};

Records *records_new(const char *repository)
{
    Records *records = g_new0(Records, 1);
    records->repository = g_strdup(repository);
    records->deadline = G_MAXDOUBLE;
    records->run_lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    records->job_lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, job_list_free);
    records->showings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, showing_free);
    return records;
}

void records_free(Records *records)
{
    g_free(records->repository);
    g_clear_error(&records->trouble);
    g_hash_table_unref(records->run_lists);
    g_hash_table_unref(records->job_lists);
    g_hash_table_unref(records->showings);
    g_free(records);
}

void records_set_deadline(Records *records, double moment)
{
    records->deadline = moment;
    github_wait_no_later_than(moment);
}

const GError *records_trouble(const Records *records)
{
    return records->trouble;
}

bool records_may_ask(Records *records)
{
    if (records->trouble)
        return false;
    if (clock_seconds() > records->deadline)
        return fail(&records->trouble, ERROR_UNANSWERED, "the time of --budget is spent");
    return interrupt_check(&records->trouble);
}

/* Another release may read a log in another way, so it has files of its own. */
static char *stored_file(const Records *records, const char *kind, gint64 id, gint64 attempt)
{
    g_autofree char *repository = g_ascii_strdown(records->repository, -1);
    g_autofree char *source = g_strjoin(" ", VERSION, github_api(), repository, NULL);
    g_autofree char *folder = text_digest(source);
    g_autofree char *name =
        g_strdup_printf("%s-%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT ".json", kind, id, attempt);
    return cache_path("history", folder, name);
}

static char *path_of_query(const Records *records, const RunQuery *query)
{
    GString *path = g_string_new(records->repository);
    g_string_append(path, "/actions");
    if (query->workflow)
        g_string_append_printf(path, "/workflows/%" G_GINT64_FORMAT, query->workflow);
    g_string_append(path, "/runs?exclude_pull_requests=true&branch=");
    g_string_append_uri_escaped(path, query->branch, NULL, FALSE);
    if (query->event)
        g_string_append_printf(path, "&event=%s", query->event);
    if (query->before->created)
        g_string_append_printf(path, "&created=%%3C%%3D%s", query->before->created);
    return g_string_free(path, FALSE);
}

static int compare_runs(const void *a, const void *b)
{
    return workflow_run_compare(*(WorkflowRun *const *)a, *(WorkflowRun *const *)b);
}

/* GitHub's filter also lets by a pull request from a fork's branch of the same name. */
static bool answers_query(const WorkflowRun *run, const RunQuery *query)
{
    return run->trigger == TRIGGER_BRANCH && run->commit &&
           text_equal(run->branch, query->branch) && workflow_run_compare(query->before, run) < 0;
}

static GPtrArray *fetch_runs(Records *records, const char *path, const RunQuery *query)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func(workflow_run_free);
    if (!records_may_ask(records))
        return runs;
    /* The list may begin with the very run that is asked about. */
    g_autoptr(json_t) answers =
        github_list_first(path, "workflow_runs", (size_t)query->most + 1, &records->trouble);
    size_t index = 0;
    const json_t *answer = NULL;
    json_array_foreach (answers, index, answer) {
        g_autoptr(WorkflowRun) run = workflow_run_read(answer);
        if (answers_query(run, query))
            g_ptr_array_add(runs, g_steal_pointer(&run));
    }
    g_ptr_array_sort(runs, compare_runs);
    g_ptr_array_set_size(runs, (int)MIN(runs->len, query->most));
    return runs;
}

const GPtrArray *records_runs(Records *records, const RunQuery *query)
{
    g_autofree char *path = path_of_query(records, query);
    if (!g_hash_table_contains(records->run_lists, path))
        g_hash_table_insert(records->run_lists, g_strdup(path), fetch_runs(records, path, query));
    return g_hash_table_lookup(records->run_lists, path);
}

/* Without a network, an older copy of the list may have served. */
static bool is_final(const JobList *list, const WorkflowRun *run)
{
    gint64 last_attempt = 0;
    ARRAY_EACH (RunJob, job, list->jobs) {
        if (job->ending == ENDING_NONE)
            return false;
        last_attempt = job->attempt;
    }
    return run->ending != ENDING_NONE && (!list->jobs->len || last_attempt == run->attempt);
}

static JobList *fetch_jobs(Records *records, const WorkflowRun *run, const char *file)
{
    if (!records_may_ask(records))
        return NULL;
    GPtrArray *jobs = run_jobs_fetch(records->repository, run->id, &records->trouble);
    if (!jobs)
        return NULL;
    JobList *list = job_list_new();
    g_ptr_array_extend_and_steal(list->jobs, jobs);
    if (is_final(list, run))
        schema_save_json(&job_list_schema, list, file, NULL); /* A failure costs only time. */
    return list;
}

const GPtrArray *records_jobs(Records *records, const WorkflowRun *run)
{
    g_autofree char *file = stored_file(records, "run", run->id, run->attempt);
    JobList *list = g_hash_table_lookup(records->job_lists, file);
    if (list)
        return list->jobs;
    list = schema_load_json(&job_list_schema, file, NULL);
    if (!list)
        list = fetch_jobs(records, run, file);
    if (!list)
        return NULL;
    g_hash_table_insert(records->job_lists, g_steal_pointer(&file), list);
    return list->jobs;
}

Showing *showing_from_log(const Log *log)
{
    Showing *showing = showing_new();
    ARRAY_EACH (Failure, failure, log->failures)
        g_ptr_array_add(showing->failures, failure_copy(failure));
    showing->unexplained = g_strdup(log->unexplained);
    device_complete(&showing->device, &log->device);
    return showing;
}

static Showing *read_showing(const char *file, GError **error)
{
    g_autoptr(GPtrArray) logs = input_read_logs(file, "a job's log", error);
    if (!logs) {
        remove(file); /* A proxy's page must not stay cached as the log. */
        return NULL;
    }
    const Log *log = logs->pdata[0];
    Showing *showing = showing_from_log(log);
    g_autoptr(GMappedFile) text = g_mapped_file_new(file, FALSE, NULL);
    if (text) {
        g_autoptr(Roll) roll = roll_read(g_mapped_file_get_contents(text),
                                         g_mapped_file_get_length(text), log->passed);
        schema_assign(&roll_schema, &showing->roll, roll);
    }
    return showing;
}

static Showing *showing_without_log(LogState state)
{
    Showing *showing = showing_new();
    showing->state = state;
    return showing;
}

static Showing *fetch_showing(Records *records, const RunJob *job)
{
    if (!records_may_ask(records))
        return NULL;
    g_autoptr(json_t) finished = json_pack("{s:I}", "id", (json_int_t)job->id);
    g_autoptr(GError) problem = NULL;
    g_autofree char *file = github_job_log(records->repository, finished, &problem);
    Showing *showing = file ? read_showing(file, &problem) : NULL;
    if (showing)
        return showing;
    if (error_is(problem, ERROR_EXPIRED))
        return showing_without_log(LOG_EXPIRED);
    if (error_is(problem, ERROR_NOT_FOUND) || error_is(problem, ERROR_INPUT))
        return showing_without_log(LOG_ABSENT);
    fail_with(&records->trouble, &problem);
    return NULL;
}

const Showing *records_showing(Records *records, const RunJob *job)
{
    g_autofree char *file = stored_file(records, "job", job->id, job->attempt);
    Showing *showing = g_hash_table_lookup(records->showings, file);
    if (showing)
        return showing;
    showing = schema_load_json(&showing_schema, file, NULL);
    if (!showing) {
        showing = fetch_showing(records, job);
        if (!showing)
            return NULL;
        /* The log of a job that has only just ended may still arrive. */
        if (showing->state != LOG_ABSENT)
            schema_save_json(&showing_schema, showing, file, NULL);
    }
    g_hash_table_insert(records->showings, g_steal_pointer(&file), showing);
    return showing;
}
