/* Finds the failed job behind a GitHub address, and the sibling that built its toolchain. */
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"
#include "fetch/input.h"
#include "job/choice.h"
#include "job/load.h"

#define MOST_SIBLINGS 12

static Log *read_job_log(const char *repository, const json_t *job, GError **error)
{
    g_autofree char *file = github_job_log(repository, job, error);
    g_autoptr(GPtrArray) logs = file ? input_read_logs(file, "the job's log", error) : NULL;
    if (file && !logs)
        remove(file); /* a proxy's page must not stay cached as the log */
    if (!logs)
        return NULL;
    Log *log = g_ptr_array_steal_index(logs, 0);
    if (json_text_at(job, "name"))
        text_set(&log->name, json_text_at(job, "name"));
    return log;
}

static json_t *jobs_of_run(const char *repository, gint64 run, const char *tail, GError **error)
{
    g_autofree char *path =
        g_strdup_printf("%s/actions/runs/%" G_GINT64_FORMAT "/%s", repository, run, tail);
    return github_list(path, "jobs", error);
}

static char *commit_of(const Link *link, GError **error)
{
    if (link->kind == LINK_COMMIT && pattern_match(FULL_SHA, link->id, NULL))
        return g_strdup(link->id);
    g_autoptr(json_t) found = github_get(error, "%s/%s/%s", link->repository,
                                         link->kind == LINK_PULL ? "pulls" : "commits", link->id);
    char *commit = pattern_capture(
        "^([0-9a-f]{40})$",
        json_text_at(link->kind == LINK_PULL ? json_object_get(found, "head") : found, "sha"));
    if (found && !commit)
        fail(error, ERROR_NOT_FOUND, "GitHub names no commit for '%s'", link->id);
    return commit;
}

static json_t *jobs_of_commit(const Link *link, GError **error)
{
    g_autofree char *commit = commit_of(link, error);
    g_autofree char *path = g_strconcat(link->repository, "/actions/runs?head_sha=", commit, NULL);
    g_autoptr(json_t) runs = commit ? github_list(path, "workflow_runs", error) : NULL;
    g_autoptr(json_t) all = runs ? json_array() : NULL;
    size_t index = 0;
    const json_t *run = NULL;
    json_array_foreach (runs, index, run) {
        if (strv_has(WORDS("success", "skipped"), json_text_at(run, "conclusion")))
            continue;
        g_autoptr(json_t) jobs =
            jobs_of_run(link->repository, json_number_at(run, "id"), "jobs", error);
        if (json_array_extend(all, jobs) != 0)
            return NULL;
    }
    return g_steal_pointer(&all);
}

static json_t *jobs_behind(const Link *link, GError **error)
{
    if (link->kind == LINK_JOB) {
        json_t *job = github_get(error, "%s/actions/jobs/%s", link->repository, link->id);
        return job ? json_pack("[o]", job) : NULL;
    }
    if (link->kind != LINK_RUN)
        return jobs_of_commit(link, error);
    g_autofree char *tail =
        link->attempt ? g_strconcat("attempts/", link->attempt, "/jobs", NULL) : g_strdup("jobs");
    return jobs_of_run(link->repository, g_ascii_strtoll(link->id, NULL, 10), tail, error);
}

static GPtrArray *with_conclusion(json_t *jobs, char *const *conclusions)
{
    GPtrArray *found = g_ptr_array_new();
    size_t index = 0;
    json_t *job = NULL;
    json_array_foreach (jobs, index, job)
        if (strv_has(conclusions, text_or(json_text_at(job, "conclusion"), "running")))
            g_ptr_array_add(found, job);
    return found;
}

static const json_t *choose_failed(const char *repository, json_t *jobs, GError **error)
{
    g_autoptr(GPtrArray) broken = with_conclusion(jobs, WORDS("failure", "timed_out"));
    g_autoptr(GPtrArray) cancelled = with_conclusion(jobs, WORDS("cancelled"));
    g_autoptr(GPtrArray) running = with_conclusion(jobs, WORDS("running"));
    const GPtrArray *failed = broken->len ? broken : cancelled;
    if (failed->len == 1)
        return failed->pdata[0];
    if (!failed->len) {
        if (running->len)
            fail(
                error, ERROR_RUNNING,
                "no job has failed so far, and %u are still running; try again when they have finished",
                running->len);
        else
            fail(error, ERROR_UNANSWERED,
                 "no job failed there; to read one anyway, name it with --job");
        return NULL;
    }

    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(log_free);
    ARRAY_EACH (json_t, job, failed) {
        g_autoptr(GError) problem = NULL;
        Log *log = read_job_log(repository, job, &problem);
        if (!log && !error_is(problem, ERROR_EXPIRED) && !error_is(problem, ERROR_NOT_FOUND)) {
            fail_with(error, &problem);
            return NULL;
        }
        if (!log) {
            log = log_new();
            log->name = g_strdup(json_text_at(job, "name"));
            log->unexplained = g_strdup("its log is gone");
        }
        g_ptr_array_add(logs, log);
    }
    guint index = 0;
    return choice_ask(logs, &index, error) ? failed->pdata[index] : NULL;
}

static const json_t *choose_job(const Link *link, json_t *jobs, const char *name, GError **error)
{
    if (link->kind == LINK_JOB)
        return json_array_get(jobs, 0);
    if (!name)
        return choose_failed(link->repository, jobs, error);
    g_auto(GStrv) names = NULL;
    size_t index = 0;
    const json_t *job = NULL;
    json_array_foreach (jobs, index, job) {
        if (pattern_match("^\\d+$", name, NULL) &&
            json_number_at(job, "id") == g_ascii_strtoll(name, NULL, 10))
            return job;
        strv_add(&names, text_or(json_text_at(job, "name"), ""));
    }
    guint chosen = 0;
    return choice_by_name(names, name, &chosen, error) ? json_array_get(jobs, chosen) : NULL;
}

/* Likely names first, and of those the latest attempt. */
static int compare_siblings(const void *a, const void *b)
{
    const json_t *first = *(json_t *const *)a;
    const json_t *second = *(json_t *const *)b;
    int likelier = text_has_nocase(json_text_at(second, "name"), "build") -
                   text_has_nocase(json_text_at(first, "name"), "build");
    return likelier ? likelier
                    : (int)(json_number_at(second, "run_attempt") -
                            json_number_at(first, "run_attempt"));
}

/* Leaves *found NULL when no sibling fits. After a re-run, the build may be of an earlier attempt.
 */
static bool find_build_log(const char *repository, const json_t *job, const Log *log, Log **found,
                           GError **error)
{
    if (!log->toolchain_used)
        return true;
    g_autoptr(json_t) jobs =
        jobs_of_run(repository, json_number_at(job, "run_id"), "jobs?filter=all", error);
    if (!jobs)
        return false;
    g_autoptr(GPtrArray) siblings = with_conclusion(jobs, WORDS("success", "failure"));
    g_ptr_array_sort(siblings, compare_siblings);
    int tried = 0;
    ARRAY_EACH (json_t, sibling, siblings) {
        if (json_number_at(sibling, "id") == json_number_at(job, "id") ||
            json_number_at(sibling, "run_attempt") > json_number_at(job, "run_attempt") ||
            tried++ >= MOST_SIBLINGS)
            continue;
        g_autoptr(GError) problem = NULL;
        g_autoptr(Log) candidate = read_job_log(repository, sibling, &problem);
        if (!candidate && error_exit_status(problem) != 2)
            return fail_with(error, &problem);
        if (!candidate)
            ui_note("skipping the job '%s': %s", text_or(json_text_at(sibling, "name"), "?"),
                    problem->message);
        if (candidate && job_built_for(candidate, log)) {
            *found = g_steal_pointer(&candidate);
            break;
        }
    }
    return true;
}

Job *job_load_from_github(const Link *link, const char *name, Log *build_log, bool alone,
                          GError **error)
{
    g_autoptr(Log) builder = build_log;
    g_autoptr(json_t) jobs = jobs_behind(link, error);
    const json_t *job = jobs ? choose_job(link, jobs, name, error) : NULL;
    g_autoptr(Log) log = job ? read_job_log(link->repository, job, error) : NULL;
    if (!log ||
        (!builder && !alone && !find_build_log(link->repository, job, log, &builder, error)))
        return NULL;

    /* For a pull request, head_sha is not the merge that was built. */
    Source known = {.repository = link->repository};
    if (!log->source.commit && !log->workflow.commit) {
        g_autoptr(json_t) run = github_get(NULL, "%s/actions/runs/%" G_GINT64_FORMAT,
                                           link->repository, json_number_at(job, "run_id"));
        const char *head = json_text_at(job, "head_sha");
        if (strv_has(WORDS("push", "schedule"), json_text_at(run, "event")) &&
            pattern_match(FULL_SHA, head, NULL))
            known.commit = (char *)head;
    }
    g_autofree char *url = g_strdup_printf(
        "%s/%s/actions/runs/%" G_GINT64_FORMAT "/job/%" G_GINT64_FORMAT, github_server(),
        link->repository, json_number_at(job, "run_id"), json_number_at(job, "id"));
    return job_from_logs(g_steal_pointer(&log), g_steal_pointer(&builder), url,
                         json_number_at(job, "run_id"), &known);
}
