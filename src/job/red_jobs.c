#include "job/red_jobs.h"

#include "base/text.h"
#include "base/ui.h"
#include "fetch/github.h"

static const Field red_job_fields[] = {
    {FIELD(RedJob, job, FIELD_OBJECT), .schema = &run_job_schema},
    {FIELD(RedJob, run, FIELD_OBJECT), .schema = &workflow_run_schema},
    {FIELD(RedJob, base, FIELD_TEXT)},
    {0},
};
SCHEMA_DEFINE(RedJob, red_job, red_job_fields, 0);

typedef struct {
    const Link *link;
    char *base;      /* This is NULL until the user or a pull request names it. */
    GPtrArray *jobs; /* It holds a RedJob for every job behind the address, red or not. */
} Search;

static char *required_text(const json_t *object, const char *key, GError **error)
{
    const char *text = json_text_at(object, key);
    if (!text)
        fail(error, ERROR_NOT_FOUND, "GitHub's answer has no '%s'; check the address", key);
    return g_strdup(text);
}

char *red_jobs_default_branch(const char *repository, GError **error)
{
    g_autoptr(json_t) answer = github_get(error, "%s", repository);
    if (!answer)
        return NULL;
    return required_text(answer, "default_branch", error);
}

static const char *base_of_pull(const json_t *pull)
{
    return json_text_at(json_object_get(pull, "base"), "ref");
}

/* A run does not list a pull request that comes from a fork, so that is found by its branch. */
static char *base_of_change(const char *repository, const json_t *run, GError **error)
{
    const char *listed = base_of_pull(json_array_get(json_object_get(run, "pull_requests"), 0));
    if (listed)
        return g_strdup(listed);
    const json_t *fork = json_object_get(run, "head_repository");
    const char *owner = json_text_at(json_object_get(fork, "owner"), "login");
    g_autoptr(json_t) pulls = NULL;
    if (owner) {
        g_autofree char *head = g_strjoin(":", owner, json_text_at(run, "head_branch"), NULL);
        g_autofree char *escaped = g_uri_escape_string(head, NULL, FALSE);
        pulls = github_get(NULL, "%s/pulls?state=all&head=%s", repository, escaped);
    }
    listed = base_of_pull(json_array_get(pulls, 0));
    if (listed)
        return g_strdup(listed);
    return red_jobs_default_branch(repository, error);
}

static bool settle_base(Search *search, const json_t *answer, const WorkflowRun *run,
                        GError **error)
{
    if (search->base)
        return true;
    if (run->trigger == TRIGGER_BRANCH && run->branch)
        search->base = g_strdup(run->branch);
    else if (run->trigger == TRIGGER_PULL_REQUEST)
        search->base = base_of_change(search->link->repository, answer, error);
    else
        search->base = red_jobs_default_branch(search->link->repository, error);
    return search->base;
}

static void add_job(Search *search, const RunJob *job, const WorkflowRun *run)
{
    RedJob found = {*job, *run, search->base};
    g_ptr_array_add(search->jobs, red_job_copy(&found));
}

static bool add_one_job(Search *search, GError **error)
{
    const Link *link = search->link;
    g_autoptr(json_t) answer = github_get(error, "%s/actions/jobs/%s", link->repository, link->id);
    if (!answer)
        return false;
    g_autoptr(RunJob) job = run_job_read(answer);
    g_autoptr(json_t) run_answer =
        github_get(error, "%s/actions/runs/%" G_GINT64_FORMAT, link->repository, job->run);
    if (!run_answer)
        return false;
    g_autoptr(WorkflowRun) run = workflow_run_read(run_answer);
    if (!settle_base(search, run_answer, run, error))
        return false;
    add_job(search, job, run);
    return true;
}

static bool add_jobs_of_run(Search *search, const json_t *answer, GError **error)
{
    g_autoptr(WorkflowRun) run = workflow_run_read(answer);
    if (!settle_base(search, answer, run, error))
        return false;
    g_autoptr(GPtrArray) jobs = run_jobs_fetch(search->link->repository, run->id, error);
    if (!jobs)
        return false;
    gint64 last_attempt = g_ascii_strtoll(text_or(search->link->attempt, "0"), NULL, 10);
    ARRAY_EACH (RunJob, job, jobs)
        if (!last_attempt || job->attempt <= last_attempt)
            add_job(search, job, run);
    return true;
}

static bool add_one_run(Search *search, GError **error)
{
    const Link *link = search->link;
    g_autoptr(json_t) answer = github_get(error, "%s/actions/runs/%s", link->repository, link->id);
    if (!answer)
        return false;
    return add_jobs_of_run(search, answer, error);
}

static char *commit_behind(Search *search, GError **error)
{
    const Link *link = search->link;
    const char *kind = link->kind == LINK_PULL ? "pulls" : "commits";
    g_autoptr(json_t) answer = github_get(error, "%s/%s/%s", link->repository, kind, link->id);
    if (!answer)
        return NULL;
    if (link->kind != LINK_PULL)
        return required_text(answer, "sha", error);
    text_set_if_unknown(&search->base, base_of_pull(answer));
    return required_text(json_object_get(answer, "head"), "sha", error);
}

static bool add_runs_of_commit(Search *search, GError **error)
{
    g_autofree char *commit = commit_behind(search, error);
    if (!commit)
        return false;
    g_autofree char *escaped = g_uri_escape_string(commit, NULL, FALSE);
    g_autofree char *path =
        g_strconcat(search->link->repository, "/actions/runs?head_sha=", escaped, NULL);
    g_autoptr(json_t) answers = github_list(path, "workflow_runs", error);
    if (!answers)
        return false;
    size_t index = 0;
    const json_t *answer = NULL;
    json_array_foreach (answers, index, answer) {
        g_autoptr(WorkflowRun) run = workflow_run_read(answer);
        bool never_failed = run->conclusion == CONCLUSION_GREEN && run->attempt == 1;
        if (never_failed || run->conclusion == CONCLUSION_SKIPPED)
            continue;
        if (!add_jobs_of_run(search, answer, error))
            return false;
    }
    return true;
}

static bool add_jobs(Search *search, GError **error)
{
    switch (search->link->kind) {
    case LINK_JOB:
        return add_one_job(search, error);
    case LINK_RUN:
        return add_one_run(search, error);
    default:
        return add_runs_of_commit(search, error);
    }
}

static bool ended_so_later(const GPtrArray *jobs, const RunJob *job, Conclusion conclusion)
{
    ARRAY_EACH (RedJob, other, jobs) {
        const RunJob *later = &other->job;
        if (later->run == job->run && later->attempt > job->attempt &&
            later->conclusion == conclusion && text_equal(later->name, job->name))
            return true;
    }
    return false;
}

static bool answers_to(const RunJob *job, const char *name)
{
    g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, job->id);
    return !name || text_equal(name, id) || text_has_nocase(job->name, name);
}

/* A job that passed on a later attempt still counts, because that is what shows a flake. */
static GPtrArray *last_with_conclusion(const GPtrArray *jobs, Conclusion conclusion,
                                       const char *name)
{
    GPtrArray *chosen = g_ptr_array_new_with_free_func(red_job_free);
    ARRAY_EACH (RedJob, found, jobs) {
        const RunJob *job = &found->job;
        if (job->conclusion == conclusion && answers_to(job, name) &&
            !ended_so_later(jobs, job, conclusion))
            g_ptr_array_add(chosen, red_job_copy(found));
    }
    return chosen;
}

static GPtrArray *choose_red(const GPtrArray *jobs, const char *name, GError **error)
{
    g_autoptr(GPtrArray) red = last_with_conclusion(jobs, CONCLUSION_RED, name);
    g_autoptr(GPtrArray) cancelled = last_with_conclusion(jobs, CONCLUSION_CANCELLED, name);
    g_autoptr(GPtrArray) running = last_with_conclusion(jobs, CONCLUSION_NONE, name);
    if (red->len && running->len)
        ui_note("%u job%s still running, and may fail too", running->len,
                running->len == 1 ? " is" : "s are");
    if (red->len)
        return g_steal_pointer(&red);
    if (running->len)
        fail(error, ERROR_RUNNING, "no job has failed so far; try again when all have finished");
    else if (cancelled->len)
        return g_steal_pointer(&cancelled);
    else if (name)
        fail(error, ERROR_CHOICE, "no job that failed there is named like '%s'", name);
    else
        fail(error, ERROR_UNANSWERED, "no job failed there, so there is nothing to triage");
    return NULL;
}

GPtrArray *red_jobs_find(const Link *link, const char *name, const char *base, GError **error)
{
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func(red_job_free);
    Search search = {link, g_strdup(base), jobs};
    bool listed = add_jobs(&search, error);
    g_free(search.base);
    if (!listed)
        return NULL;
    return choose_red(jobs, name, error);
}
