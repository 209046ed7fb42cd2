#include "job/load_github.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"
#include "fetch/input.h"
#include "job/choice.h"

#define MOST_SIBLINGS 12

static Log *read_job_log(const char *repository, const json_t *job, GError **error)
{
    g_autofree char *file = github_job_log(repository, job, error);
    if (!file)
        return NULL;
    g_autoptr(GPtrArray) logs = input_read_logs(file, "the job's log", error);
    if (!logs) {
        /* A proxy's page must not stay in the cache as the log. */
        remove(file);
        return NULL;
    }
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

static char *sha_in(const json_t *object, const Link *link, GError **error)
{
    const char *sha = json_text_at(object, "sha");
    if (!pattern_match(FULL_SHA, sha, NULL)) {
        fail(error, ERROR_NOT_FOUND, "GitHub names no commit for '%s'", link->id);
        return NULL;
    }
    return g_strdup(sha);
}

static char *head_of_pull(const Link *link, GError **error)
{
    g_autoptr(json_t) pull = github_get(error, "%s/pulls/%s", link->repository, link->id);
    if (!pull)
        return NULL;
    return sha_in(json_object_get(pull, "head"), link, error);
}

/* GitHub is asked about a full SHA too, or an unknown one would look like one that never failed. */
static char *commit_of(const Link *link, GError **error)
{
    if (link->kind == LINK_PULL)
        return head_of_pull(link, error);
    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) commit = github_get(&problem, "%s/commits/%s", link->repository, link->id);
    if (commit)
        return sha_in(commit, link, error);
    if (error_is(problem, ERROR_NOT_FOUND))
        fail(error, ERROR_NOT_FOUND,
             "GitHub knows no commit '%s' in %s; check it, and that it has been pushed (%s)",
             link->id, link->repository, problem->message);
    else
        fail_with(error, &problem);
    return NULL;
}

static json_t *jobs_of_commit(const Link *link, GError **error)
{
    g_autofree char *commit = commit_of(link, error);
    if (!commit)
        return NULL;
    g_autofree char *path = g_strconcat(link->repository, "/actions/runs?head_sha=", commit, NULL);
    g_autoptr(json_t) runs = github_list(path, "workflow_runs", error);
    if (!runs)
        return NULL;
    g_autoptr(json_t) all = json_array();
    size_t index = 0;
    const json_t *run = NULL;
    json_array_foreach (runs, index, run) {
        if (strv_has(WORDS("success", "skipped"), json_text_at(run, "conclusion")))
            continue;
        g_autoptr(json_t) jobs =
            jobs_of_run(link->repository, json_number_at(run, "id"), "jobs", error);
        if (!jobs)
            return NULL;
        json_array_extend(all, jobs);
    }
    return g_steal_pointer(&all);
}

static json_t *jobs_behind(const Link *link, GError **error)
{
    if (link->kind == LINK_JOB) {
        json_t *job = github_get(error, "%s/actions/jobs/%s", link->repository, link->id);
        if (!job)
            return NULL;
        return json_pack("[o]", job);
    }
    if (link->kind != LINK_RUN)
        return jobs_of_commit(link, error);
    gint64 run = g_ascii_strtoll(link->id, NULL, 10);
    if (!link->attempt)
        return jobs_of_run(link->repository, run, "jobs", error);
    g_autofree char *tail = g_strconcat("attempts/", link->attempt, "/jobs", NULL);
    return jobs_of_run(link->repository, run, tail, error);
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

static void explain_no_failure(json_t *jobs, GError **error)
{
    g_autoptr(GPtrArray) running = with_conclusion(jobs, WORDS("running"));
    if (running->len)
        fail(error, ERROR_RUNNING,
             "no job has failed so far, and %u are still running; "
             "try again when they have finished",
             running->len);
    else
        fail(error, ERROR_UNANSWERED,
             "no job failed there; to read one anyway, name it with --job");
}

/* A job whose log is gone is still offered, with that as its description. */
static Log *log_to_choose_by(const char *repository, const json_t *job, GError **error)
{
    g_autoptr(GError) problem = NULL;
    Log *log = read_job_log(repository, job, &problem);
    if (log)
        return log;
    if (!error_is(problem, ERROR_EXPIRED) && !error_is(problem, ERROR_NOT_FOUND)) {
        fail_with(error, &problem);
        return NULL;
    }
    log = log_new();
    log->name = g_strdup(json_text_at(job, "name"));
    log->unexplained = g_strdup("its log is gone");
    return log;
}

/* Cancelled jobs count only when none failed, since a failure often cancels the others. */
static GPtrArray *failed_jobs(json_t *jobs)
{
    g_autoptr(GPtrArray) broken = with_conclusion(jobs, WORDS("failure", "timed_out"));
    if (broken->len)
        return g_steal_pointer(&broken);
    return with_conclusion(jobs, WORDS("cancelled"));
}

static const json_t *choose_failed(const char *repository, json_t *jobs, GError **error)
{
    g_autoptr(GPtrArray) failed = failed_jobs(jobs);
    if (failed->len == 0) {
        explain_no_failure(jobs, error);
        return NULL;
    }
    if (failed->len == 1)
        return failed->pdata[0];

    g_autoptr(GPtrArray) logs = g_ptr_array_new_with_free_func(log_free);
    ARRAY_EACH (json_t, job, failed) {
        Log *log = log_to_choose_by(repository, job, error);
        if (!log)
            return NULL;
        g_ptr_array_add(logs, log);
    }
    guint index = 0;
    if (!choice_ask(logs, &index, error))
        return NULL;
    return failed->pdata[index];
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
    if (!choice_by_name(names, name, &chosen, error))
        return NULL;
    return json_array_get(jobs, chosen);
}

/* Jobs with a likely name come first, and among those the ones of the latest attempt. */
static int compare_siblings(const void *a, const void *b)
{
    const json_t *first = *(json_t *const *)a;
    const json_t *second = *(json_t *const *)b;
    int likelier = text_has_nocase(json_text_at(second, "name"), "build") -
                   text_has_nocase(json_text_at(first, "name"), "build");
    if (likelier)
        return likelier;
    return (int)(json_number_at(second, "run_attempt") - json_number_at(first, "run_attempt"));
}

/* Leaves *found NULL when no sibling fits. After a re-run, the build may be of an earlier attempt.
 */
static bool find_sibling_log(const char *repository, const json_t *job, const Log *log,
                             bool (*fits)(const Log *candidate, const Log *log), Log **found,
                             GError **error)
{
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
        if (candidate && fits(candidate, log)) {
            *found = g_steal_pointer(&candidate);
            break;
        }
    }
    return true;
}

static bool built_tests_for(const Log *candidate, const Log *log)
{
    return test_build_step(candidate, log) != NULL;
}

/* A suite such as SYCL-CTS is built by a third job, and only that one's log shows its commit. */
static bool find_test_build(const char *repository, const json_t *described, Job *job,
                            GError **error)
{
    g_autoptr(Log) builder = NULL;
    if (!find_sibling_log(repository, described, job->log, built_tests_for, &builder, error))
        return false;
    if (builder)
        job_learn_test_build(job, builder);
    return true;
}

/* For a pull request, head_sha is not the merge that was built, so this returns NULL. */
static char *commit_that_ran(const char *repository, const json_t *job)
{
    g_autoptr(json_t) run = github_get(NULL, "%s/actions/runs/%" G_GINT64_FORMAT, repository,
                                       json_number_at(job, "run_id"));
    if (!strv_has(WORDS("push", "schedule"), json_text_at(run, "event")))
        return NULL;
    return pattern_capture("^([0-9a-f]{40})$", json_text_at(job, "head_sha"));
}

/* This owns both logs. */
static Job *make_job(const Link *link, const json_t *job, Log *log, Log *build_log)
{
    g_autofree char *commit = NULL;
    if (!log->source.commit && !log->workflow.commit)
        commit = commit_that_ran(link->repository, job);
    gint64 run = json_number_at(job, "run_id");
    g_autofree char *url =
        g_strdup_printf("%s/%s/actions/runs/%" G_GINT64_FORMAT "/job/%" G_GINT64_FORMAT,
                        github_server(), link->repository, run, json_number_at(job, "id"));
    return job_from_logs(log, build_log, url, run,
                         &(Source){.repository = link->repository, .commit = commit});
}

Job *job_load_from_github(const Link *link, const char *name, Log *build_log, bool alone,
                          GError **error)
{
    g_autoptr(Log) builder = build_log;
    g_autoptr(json_t) jobs = jobs_behind(link, error);
    if (!jobs)
        return NULL;
    const json_t *job = choose_job(link, jobs, name, error);
    if (!job)
        return NULL;
    g_autoptr(Log) log = read_job_log(link->repository, job, error);
    if (!log)
        return NULL;
    bool needs_builder = log->toolchain_used && !builder && !alone;
    if (needs_builder &&
        !find_sibling_log(link->repository, job, log, job_built_for, &builder, error))
        return NULL;
    g_autoptr(Job) made = make_job(link, job, g_steal_pointer(&log), g_steal_pointer(&builder));
    if (!alone && job_lacks_test_build(made) &&
        !find_test_build(link->repository, job, made, error))
        return NULL;
    return g_steal_pointer(&made);
}

Job *job_from_writeup(const Link *link, Log *text, Log *build_log)
{
    g_autoptr(json_t) job = github_get(NULL, "%s/actions/jobs/%s", link->repository, link->id);
    if (!job)
        return job_from_logs(text, build_log, NULL, 0, &(Source){.repository = link->repository});
    text_set_if_unknown(&text->name, json_text_at(job, "name"));
    return make_job(link, job, text, build_log);
}
