#include "job/linked_jobs.h"

#include "base/pattern.h"
#include "base/text.h"
#include "fetch/github.h"

void linked_jobs_free(LinkedJobs *linked)
{
    g_ptr_array_unref(linked->runs);
    g_ptr_array_unref(linked->jobs);
    pull_request_free(linked->pull);
    g_free(linked);
}

static bool add_job(LinkedJobs *linked, GError **error)
{
    const Link *link = linked->link;
    g_autoptr(GError) problem = NULL;
    RunJob *job = run_job_fetch(link->repository, link->id, &problem);
    /* A job that has expired may be in the cached list of its run's jobs. */
    g_autoptr(GPtrArray) listed = NULL;
    if (link->run && error_is(problem, ERROR_NOT_FOUND))
        listed = run_jobs_fetch(link->repository, g_ascii_strtoll(link->run, NULL, 10), NULL);
    for (guint i = 0; listed && !job && i < listed->len; i++)
        if (((RunJob *)listed->pdata[i])->id == g_ascii_strtoll(link->id, NULL, 10))
            job = g_ptr_array_steal_index(listed, i);
    if (!job)
        return fail_with(error, &problem);
    g_ptr_array_add(linked->jobs, job);
    return true;
}

static bool add_run(LinkedJobs *linked, const WorkflowRun *run, GError **error)
{
    const Link *link = linked->link;
    g_autoptr(GPtrArray) jobs = run_jobs_fetch(link->repository, run->id, error);
    if (!jobs)
        return false;
    WorkflowRun *added = workflow_run_copy(run);
    g_ptr_array_add(linked->runs, added);
    /* Some errors in a workflow's file end the run as a plain failure. */
    if (run->conclusion == CONCLUSION_RED && !jobs->len)
        added->conclusion = CONCLUSION_UNSTARTED;
    gint64 last_attempt = g_ascii_strtoll(text_or(link->attempt, "0"), NULL, 10);
    ARRAY_EACH (RunJob, job, jobs)
        if (!last_attempt || job->attempt <= last_attempt)
            g_ptr_array_add(linked->jobs, run_job_copy(job));
    return true;
}

/* GitHub is asked about a full SHA too, or an unknown one would look like one that never failed. */
static char *find_commit(const Link *link, GError **error)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(json_t) answer = github_get(&problem, "%s/commits/%s", link->repository, link->id);
    if (pattern_match(FULL_SHA, json_text_at(answer, "sha"), NULL))
        return g_strdup(json_text_at(answer, "sha"));
    if (answer || error_is(problem, ERROR_NOT_FOUND))
        fail(error, ERROR_NOT_FOUND,
             "GitHub knows no commit '%s' in %s; check it, and that it has been pushed (%s)",
             link->id, link->repository, problem ? problem->message : "its answer names none");
    else
        fail_with(error, &problem);
    return NULL;
}

static bool is_superseded(const GPtrArray *runs, const WorkflowRun *run)
{
    ARRAY_EACH (WorkflowRun, other, runs)
        if (other->workflow == run->workflow && text_equal(other->event, run->event) &&
            text_equal(other->branch, run->branch) && other->conclusion != CONCLUSION_SKIPPED &&
            workflow_run_compare(other, run) < 0)
            return true;
    return false;
}

static bool add_commit(LinkedJobs *linked, const char *commit, RunScope scope, GError **error)
{
    g_autofree char *path =
        g_strconcat(linked->link->repository, "/actions/runs?head_sha=", commit, NULL);
    g_autoptr(GPtrArray) runs = workflow_runs_fetch(path, ALL_ITEMS, error);
    if (!runs)
        return false;
    if (!runs->len)
        return fail(error, ERROR_UNANSWERED,
                    "commit %.12s has no run: none was started, or all have expired, as they do "
                    "after 90 days at most; a job's own URL still works if its log is cached",
                    commit);
    ARRAY_EACH (WorkflowRun, run, runs) {
        bool never_failed = run->conclusion == CONCLUSION_GREEN && run->attempt == 1;
        bool counts = run->conclusion != CONCLUSION_SKIPPED && !is_superseded(runs, run);
        if (counts && (scope == RUNS_ALL || !never_failed) && !add_run(linked, run, error))
            return false;
    }
    return true;
}

static bool add_linked(LinkedJobs *linked, RunScope scope, GError **error)
{
    const Link *link = linked->link;
    if (link->kind == LINK_JOB)
        return add_job(linked, error);
    if (link->kind == LINK_RUN) {
        gint64 id = g_ascii_strtoll(link->id, NULL, 10);
        g_autoptr(WorkflowRun) run = workflow_run_fetch(link->repository, id, error);
        return run && add_run(linked, run, error);
    }
    if (link->kind == LINK_PULL) {
        linked->pull = pull_request_fetch(link->repository, link->id, error);
        return linked->pull && add_commit(linked, linked->pull->head, scope, error);
    }
    g_autofree char *commit = find_commit(link, error);
    return commit && add_commit(linked, commit, scope, error);
}

LinkedJobs *linked_jobs_find(const Link *link, RunScope scope, GError **error)
{
    g_autoptr(LinkedJobs) linked = g_new0(LinkedJobs, 1);
    linked->link = link;
    linked->runs = g_ptr_array_new_with_free_func(workflow_run_free);
    linked->jobs = g_ptr_array_new_with_free_func(run_job_free);
    if (!add_linked(linked, scope, error))
        return NULL;
    return g_steal_pointer(&linked);
}

const WorkflowRun *linked_jobs_run(LinkedJobs *linked, const RunJob *job, GError **error)
{
    ARRAY_EACH (WorkflowRun, run, linked->runs)
        if (run->id == job->run)
            return run;
    g_autoptr(GError) problem = NULL;
    WorkflowRun *run = workflow_run_fetch(linked->link->repository, job->run, &problem);
    if (!run && !error_is(problem, ERROR_NOT_FOUND)) {
        fail_with(error, &problem);
        return NULL;
    }
    if (!run) {
        run = workflow_run_new();
        run->id = job->run;
    }
    g_ptr_array_add(linked->runs, run);
    return run;
}

static bool is_later_attempt(const RunJob *later, const RunJob *job)
{
    return later->run == job->run && later->attempt > job->attempt &&
           text_equal(later->name, job->name);
}

bool linked_jobs_ran_again(const LinkedJobs *linked, const RunJob *job)
{
    ARRAY_EACH (RunJob, other, linked->jobs)
        if (is_later_attempt(other, job))
            return true;
    return false;
}

/* A whole name or an id wins over a part of a name. */
static GPtrArray *jobs_named(const LinkedJobs *linked, const char *name)
{
    g_autoptr(GPtrArray) exactly = g_ptr_array_new();
    g_autoptr(GPtrArray) partly = g_ptr_array_new();
    ARRAY_EACH (RunJob, job, linked->jobs) {
        g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, job->id);
        if (!name || text_equal(name, id) || text_equal(name, job->name))
            g_ptr_array_add(exactly, job);
        else if (text_has_nocase(job->name, name))
            g_ptr_array_add(partly, job);
    }
    return g_ptr_array_ref(exactly->len ? exactly : partly);
}

static GPtrArray *last_with_conclusion(const GPtrArray *jobs, Conclusion conclusion)
{
    GPtrArray *last = g_ptr_array_new();
    ARRAY_EACH (RunJob, job, jobs) {
        bool is_last = job->conclusion == conclusion;
        ARRAY_EACH (RunJob, other, jobs)
            is_last &= other->conclusion != conclusion || !is_later_attempt(other, job);
        if (is_last)
            g_ptr_array_add(last, job);
    }
    return last;
}

static bool has_unfinished_run(const LinkedJobs *linked)
{
    ARRAY_EACH (WorkflowRun, run, linked->runs)
        if (run->conclusion == CONCLUSION_NONE)
            return true;
    return false;
}

GStrv linked_jobs_untested(const LinkedJobs *linked, const char *name)
{
    GStrv sentences = NULL;
    g_autoptr(GPtrArray) jobs = jobs_named(linked, name);
    g_autoptr(GPtrArray) running = last_with_conclusion(jobs, CONCLUSION_NONE);
    if (running->len)
        strv_addf(&sentences, "%u job%s still running, and may fail too", running->len,
                  running->len == 1 ? " is" : "s are");
    else if (!name && has_unfinished_run(linked))
        strv_add(&sentences, "Some jobs have not started yet, and may fail too");
    ARRAY_EACH (WorkflowRun, run, linked->runs)
        if (!name && run->conclusion == CONCLUSION_UNAPPROVED)
            strv_addf(&sentences, "The workflow '%s' waits for a maintainer's approval", run->name);
    return sentences;
}

static void explain_no_red_job(const LinkedJobs *linked, GError **error)
{
    const WorkflowRun *first[CONCLUSION_COUNT] = {0};
    ARRAY_EACH (WorkflowRun, run, linked->runs)
        if (!first[run->conclusion])
            first[run->conclusion] = run;
    if (first[CONCLUSION_UNSTARTED])
        fail(error, ERROR_UNANSWERED, "no job of '%s' ran: " WORKFLOW_UNSTARTED,
             first[CONCLUSION_UNSTARTED]->name);
    else if (first[CONCLUSION_UNAPPROVED])
        fail(error, ERROR_UNANSWERED,
             "no job of '%s' has run: it waits for a maintainer's approval",
             first[CONCLUSION_UNAPPROVED]->name);
    else
        fail(error, ERROR_UNANSWERED, "no job failed there; `inspect --job NAME` reads one anyway");
}

/* When GitHub will not say, the job must not be left out. */
static bool may_have_timed_out(const LinkedJobs *linked, const RunJob *job)
{
    g_autoptr(GError) problem = NULL;
    g_autoptr(Failure) stop = run_job_find_stop(linked->link->repository, job, &problem);
    return problem || (stop && stop->fault.kind == KIND_TIMEOUT);
}

GPtrArray *linked_jobs_red(const LinkedJobs *linked, const char *name, GError **error)
{
    g_autoptr(GPtrArray) jobs = jobs_named(linked, name);
    g_autoptr(GPtrArray) red = last_with_conclusion(jobs, CONCLUSION_RED);
    g_autoptr(GPtrArray) cancelled = last_with_conclusion(jobs, CONCLUSION_CANCELLED);
    g_autoptr(GPtrArray) running = last_with_conclusion(jobs, CONCLUSION_NONE);
    ARRAY_EACH (RunJob, job, cancelled)
        if (may_have_timed_out(linked, job))
            g_ptr_array_add(red, job);
    if (red->len)
        return g_steal_pointer(&red);
    if (running->len || (!name && has_unfinished_run(linked)))
        fail(error, ERROR_RUNNING, "no job has failed so far; try again when all have finished");
    else if (cancelled->len)
        return g_steal_pointer(&cancelled);
    else if (name)
        fail(error, ERROR_CHOICE, "no job that failed there is named like '%s'", name);
    else
        explain_no_red_job(linked, error);
    return NULL;
}
