#include "triage/history_cache.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "fetch/github.h"
#include "match/reread.h"

#define MOST_LATER_RUNS_LISTED 300

static const char *const log_state_names[] = {
    [LOG_READ] = "read",
    [LOG_EXPIRED] = "expired",
    [LOG_ABSENT] = "absent",
    [LOG_CUT_SHORT] = "cut-short",
};

static const Field log_summary_fields[] = {
    {FIELD(LogSummary, state, FIELD_ENUM), FIELD_NAMES(log_state_names), .required = true},
    {FIELD(LogSummary, failures, FIELD_LIST), .schema = &failure_schema},
    {FIELD(LogSummary, unexplained, FIELD_TEXT)},
    {FIELD(LogSummary, device, FIELD_OBJECT), .schema = &device_schema},
    {.name = "roll",
     .type = FIELD_OBJECT,
     .offset = offsetof(LogSummary, ran),
     .schema = &tests_run_schema},
    {0},
};
SCHEMA_DEFINE(LogSummary, log_summary, log_summary_fields, 1);

/* The form in which the jobs of a run are stored. */
typedef struct {
    GPtrArray *jobs;
} JobList;
SCHEMA_DECLARE(JobList, job_list)

static const Field job_list_fields[] = {
    {FIELD(JobList, jobs, FIELD_LIST), .schema = &run_job_schema, .required = true},
    {0},
};
SCHEMA_DEFINE(JobList, job_list, job_list_fields, 1);

struct HistoryCache {
    char *repository;
    Lock *store_in_use, *logs_in_use;
    HttpDeadline deadline;
    GError *trouble;
    GHashTable *run_lists;             /* by the path of their request */
    GHashTable *job_lists, *summaries; /* by their file in the store */
};

HistoryCache *history_cache_new(const char *repository)
{
    HistoryCache *cache = g_new0(HistoryCache, 1);
    cache->repository = g_strdup(repository);
    cache->store_in_use = github_hold_cache("history");
    cache->logs_in_use = github_hold_cache("logs");
    cache->run_lists =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    cache->job_lists = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, job_list_free);
    cache->summaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, log_summary_free);
    return cache;
}

void history_cache_free(HistoryCache *cache)
{
    g_free(cache->repository);
    g_clear_pointer(&cache->store_in_use, lock_free);
    g_clear_pointer(&cache->logs_in_use, lock_free);
    g_clear_error(&cache->trouble);
    g_hash_table_unref(cache->run_lists);
    g_hash_table_unref(cache->job_lists);
    g_hash_table_unref(cache->summaries);
    g_free(cache);
}

void history_cache_set_deadline(HistoryCache *cache, double moment)
{
    cache->deadline.moment = moment;
    github_set_deadline(cache->deadline);
}

const GError *history_cache_trouble(const HistoryCache *cache)
{
    return cache->trouble;
}

bool history_cache_may_ask(HistoryCache *cache)
{
    return !cache->trouble && http_deadline_check(cache->deadline, &cache->trouble) &&
           interrupt_check(&cache->trouble);
}

/* Another release may read a log in another way, so it has files of its own. */
static char *stored_file(const HistoryCache *cache, const char *kind, gint64 id, gint64 attempt)
{
    g_autofree char *repository = g_ascii_strdown(cache->repository, -1);
    g_autofree char *source = g_strjoin(" ", VERSION, github_api(), repository, NULL);
    g_autofree char *folder = text_digest(source);
    g_autofree char *name =
        g_strdup_printf("%s-%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT ".json", kind, id, attempt);
    return cache_path("history", folder, name);
}

static char *path_of_query(const HistoryCache *cache, const RunQuery *query)
{
    GString *path = g_string_new(cache->repository);
    g_string_append(path, "/actions");
    if (query->workflow)
        g_string_append_printf(path, "/workflows/%" G_GINT64_FORMAT, query->workflow);
    if (query->of_other_changes) {
        g_string_append(path, "/runs?event=pull_request");
    } else {
        g_string_append(path, "/runs?exclude_pull_requests=true&branch=");
        g_string_append_uri_escaped(path, query->branch, NULL, FALSE);
    }
    if (query->event)
        g_string_append_printf(path, "&event=%s", query->event);
    if (query->until)
        g_string_append_printf(path, "&created=%s..%s", query->run->created, query->until);
    else if (query->run->created)
        g_string_append_printf(path, "&created=%%3C%%3D%s", query->run->created);
    return g_string_free(path, FALSE);
}

/* One person's pull requests often share their commits, and so their faults. */
static bool is_of_other_change(const WorkflowRun *run, const RunQuery *query)
{
    bool same_head =
        text_equal(run->owner, query->run->owner) && text_equal(run->branch, query->run->branch);
    return run->trigger == TRIGGER_PULL_REQUEST && !same_head &&
           !text_equal(run->author, query->run->author) &&
           (!run->base || text_equal(run->base, query->branch));
}

static bool answers_query(const WorkflowRun *run, const RunQuery *query)
{
    int order = workflow_run_compare(query->run, run);
    bool has_jobs =
        run->conclusion != CONCLUSION_UNAPPROVED && run->conclusion != CONCLUSION_UNSTARTED;
    if (!has_jobs || !run->commit || (query->until ? order <= 0 : order >= 0))
        return false;
    if (query->of_other_changes)
        return is_of_other_change(run, query);
    /* GitHub's filter also lets by a pull request from a fork's branch of the same name. */
    return run->trigger == TRIGGER_BRANCH && text_equal(run->branch, query->branch);
}

static GPtrArray *fetch_runs(HistoryCache *cache, const char *path, const RunQuery *query)
{
    GPtrArray *runs = g_ptr_array_new_with_free_func(workflow_run_free);
    if (!history_cache_may_ask(cache))
        return runs;
    /* The list may begin with the very run that is asked about. */
    size_t enough = query->until ? MOST_LATER_RUNS_LISTED : (size_t)query->most + 1;
    g_autoptr(GPtrArray) listed = workflow_runs_fetch(path, enough, &cache->trouble);
    if (!listed)
        return runs;
    ARRAY_EACH (WorkflowRun, run, listed)
        if (answers_query(run, query))
            g_ptr_array_add(runs, workflow_run_copy(run));
    if (runs->len > query->most)
        g_ptr_array_remove_range(runs, query->until ? 0 : query->most, runs->len - query->most);
    return runs;
}

const GPtrArray *history_cache_runs(HistoryCache *cache, const RunQuery *query)
{
    g_autofree char *path = path_of_query(cache, query);
    if (!g_hash_table_contains(cache->run_lists, path))
        g_hash_table_insert(cache->run_lists, g_strdup(path), fetch_runs(cache, path, query));
    return g_hash_table_lookup(cache->run_lists, path);
}

/* Without a network, an older copy of the list may have served. */
static bool list_is_final(const JobList *list, const WorkflowRun *run)
{
    gint64 last_attempt = 0;
    ARRAY_EACH (RunJob, job, list->jobs) {
        if (job->conclusion == CONCLUSION_NONE)
            return false;
        last_attempt = job->attempt;
    }
    return run->conclusion != CONCLUSION_NONE && (!list->jobs->len || last_attempt == run->attempt);
}

static JobList *fetch_jobs(HistoryCache *cache, const WorkflowRun *run, const char *file)
{
    if (!history_cache_may_ask(cache))
        return NULL;
    GPtrArray *jobs = run_jobs_fetch(cache->repository, run->id, &cache->trouble);
    if (!jobs)
        return NULL;
    JobList *list = job_list_new();
    g_ptr_array_extend_and_steal(list->jobs, jobs);
    if (list_is_final(list, run))
        schema_save_json(&job_list_schema, list, file, NULL); /* A failure costs only time. */
    return list;
}

const GPtrArray *history_cache_jobs(HistoryCache *cache, const WorkflowRun *run)
{
    g_autofree char *file = stored_file(cache, "run", run->id, run->attempt);
    JobList *list = g_hash_table_lookup(cache->job_lists, file);
    if (list)
        return list->jobs;
    list = schema_load_json(&job_list_schema, file, NULL);
    if (!list)
        list = fetch_jobs(cache, run, file);
    if (!list)
        return NULL;
    g_hash_table_insert(cache->job_lists, g_steal_pointer(&file), list);
    return list->jobs;
}

LogSummary *log_summary_from_log(const Log *log)
{
    LogSummary *summary = log_summary_new();
    ARRAY_EACH (Failure, failure, log->failures)
        g_ptr_array_add(summary->failures, failure_copy(failure));
    summary->unexplained = g_strdup(log->unexplained);
    device_complete(&summary->device, &log->device);
    return summary;
}

bool log_summary_shows_outage(const LogSummary *summary)
{
    ARRAY_EACH (Failure, failure, summary->failures)
        if (!failure->what.name && failure->fault.kind == KIND_INFRASTRUCTURE)
            return true;
    return false;
}

static LogSummary *read_summary(const char *repository, const RunJob *job, GError **error)
{
    JobLogFile source;
    g_autoptr(Log) log = run_job_read_log(repository, job, &source, error);
    if (!log)
        return NULL;
    g_autofree char *file = source.file;
    LogSummary *summary = log_summary_from_log(log);
    summary->stop_is_unknown = source.stop_is_unknown;
    if (!source.whole)
        summary->state = file ? LOG_CUT_SHORT : LOG_ABSENT;
    g_autoptr(GMappedFile) text = file ? g_mapped_file_new(file, FALSE, NULL) : NULL;
    if (text)
        tests_run_read(g_mapped_file_get_contents(text), g_mapped_file_get_length(text),
                       log->passed, &summary->ran);
    return summary;
}

static LogSummary *fetch_summary(HistoryCache *cache, const RunJob *job)
{
    if (!history_cache_may_ask(cache))
        return NULL;
    g_autoptr(GError) problem = NULL;
    LogSummary *summary = read_summary(cache->repository, job, &problem);
    if (summary)
        return summary;
    bool expired = error_is(problem, ERROR_EXPIRED);
    if (!expired && !error_is(problem, ERROR_NOT_FOUND) && !error_is(problem, ERROR_INPUT) &&
        !error_is(problem, ERROR_WEB_PAGE)) {
        fail_with(&cache->trouble, &problem);
        return NULL;
    }
    summary = log_summary_new();
    summary->state = expired ? LOG_EXPIRED : LOG_ABSENT;
    return summary;
}

const LogSummary *history_cache_summary(HistoryCache *cache, const RunJob *job)
{
    g_autofree char *file = stored_file(cache, "log", job->id, job->attempt);
    LogSummary *summary = g_hash_table_lookup(cache->summaries, file);
    if (summary)
        return summary;
    summary = schema_load_json(&log_summary_schema, file, NULL);
    if (summary) {
        ARRAY_EACH (Failure, failure, summary->failures)
            failure_reread(failure);
    } else {
        summary = fetch_summary(cache, job);
        if (!summary)
            return NULL;
        /* What is missing may arrive the next time. */
        bool is_final = summary->state == LOG_READ || summary->state == LOG_EXPIRED;
        if (is_final && !summary->stop_is_unknown)
            schema_save_json(&log_summary_schema, summary, file, NULL);
    }
    g_hash_table_insert(cache->summaries, g_steal_pointer(&file), summary);
    return summary;
}
