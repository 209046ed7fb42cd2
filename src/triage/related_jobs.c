#include "triage/related_jobs.h"

#include "base/text.h"

#define MOST_RELATED 10
#define RUNS_TO_FIND_WORKFLOWS 99

typedef enum { RELATION_NONE, RELATION_SAME_WORK, RELATION_SAME_NAME } Relation;

/* A job of a reusable workflow is named "CALLER / CALLEE". */
static const char *callee_of(const char *name)
{
    const char *separator = g_strrstr(name, " / ");
    return separator ? separator + strlen(" / ") : name;
}

static Relation relation_of(const RunJob *job, const RunJob *other)
{
    if (text_equal(job->name, other->name))
        return RELATION_SAME_NAME;
    if (run_jobs_have_same_labels(job, other))
        return RELATION_SAME_WORK;
    /* A saved log does not show its labels. */
    bool labels_known = job->labels && other->labels;
    if (!labels_known && text_equal(callee_of(job->name), callee_of(other->name)))
        return RELATION_SAME_WORK;
    return RELATION_NONE;
}

static bool is_same_job(JobInRun a, JobInRun b)
{
    return a.run->workflow == b.run->workflow && text_equal(a.job->name, b.job->name);
}

/* Keeps only the jobs of the closest relation so far. */
static void add_related(GArray *related, Relation *closest, JobInRun red, JobInRun other)
{
    Relation relation = relation_of(red.job, other.job);
    if (relation == RELATION_NONE || relation < *closest || is_same_job(red, other))
        return;
    if (relation > *closest)
        g_array_set_size(related, 0);
    *closest = relation;
    for (guint i = 0; i < related->len; i++)
        if (is_same_job(g_array_index(related, JobInRun, i), other))
            return;
    if (related->len < MOST_RELATED)
        g_array_append_val(related, other);
}

/* A run that is red or unfinished may lack the jobs that follow the build. So a workflow's newest
 * run of each kind is asked. */
static bool shows_its_workflow(const GPtrArray *runs, const WorkflowRun *run)
{
    if (run->conclusion == CONCLUSION_SKIPPED)
        return false;
    ARRAY_EACH (WorkflowRun, newer, runs) {
        if (newer == run)
            break;
        if (newer->workflow == run->workflow && newer->conclusion == run->conclusion)
            return false;
    }
    return true;
}

GArray *related_jobs_find(HistoryCache *cache, JobInRun red, const char *branch)
{
    GArray *related = g_array_new(FALSE, FALSE, sizeof(JobInRun));
    Relation closest = RELATION_NONE;
    STRV_EACH (event, WORDS("push", "schedule")) {
        RunQuery query = {
            .event = *event, .branch = branch, .run = red.run, .most = RUNS_TO_FIND_WORKFLOWS};
        const GPtrArray *runs = history_cache_runs(cache, &query);
        ARRAY_EACH (WorkflowRun, run, runs) {
            const GPtrArray *jobs =
                shows_its_workflow(runs, run) ? history_cache_jobs(cache, run) : NULL;
            for (guint i = 0; jobs && i < jobs->len; i++)
                add_related(related, &closest, red, (JobInRun){jobs->pdata[i], run});
        }
    }
    return related;
}
