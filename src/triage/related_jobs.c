#include "triage/related_jobs.h"

#include "base/text.h"

#define MOST_RELATED 10
#define RUNS_TO_FIND_WORKFLOWS 99

typedef enum { RELATION_NONE, RELATION_SAME_WORK, RELATION_SAME_NAME } Relation;

typedef struct {
    Relation relation;
    gint64 workflow;
    const char *job;
} RelatedJob;

static JobHistory history_of(HistoryCache *cache, const RedJob *red, const RelatedJob *relative,
                             guint most)
{
    RunQuery query = {
        .workflow = relative->workflow, .branch = red->base, .before = red->run, .most = most};
    return (JobHistory){relative->job, history_cache_runs(cache, &query)};
}

JobHistory related_jobs_own_history(HistoryCache *cache, const RedJob *red, guint most)
{
    RelatedJob itself = {RELATION_SAME_NAME, red->run->workflow, red->job->name};
    return history_of(cache, red, &itself, most);
}

/* A job of a reusable workflow is named "CALLER / CALLEE". */
static const char *callee_of(const char *name)
{
    const char *separator = g_strrstr(name, " / ");
    return separator ? separator + strlen(" / ") : name;
}

static bool same_labels(char *const *a, char *const *b)
{
    STRV_EACH (label, a)
        if (!strv_has(b, *label))
            return false;
    return strv_count(a) == strv_count(b);
}

static Relation relation_of(const RunJob *job, const RunJob *other)
{
    if (text_equal(job->name, other->name))
        return RELATION_SAME_NAME;
    /* A saved log does not show its labels. */
    bool labels_known = job->labels && other->labels;
    if (labels_known && same_labels(job->labels, other->labels))
        return RELATION_SAME_WORK;
    if (!labels_known && text_equal(callee_of(job->name), callee_of(other->name)))
        return RELATION_SAME_WORK;
    return RELATION_NONE;
}

static bool is_listed(const GArray *relatives, const RelatedJob *relative)
{
    for (guint i = 0; i < relatives->len; i++) {
        const RelatedJob *listed = &g_array_index(relatives, RelatedJob, i);
        if (listed->workflow == relative->workflow && text_equal(listed->job, relative->job))
            return true;
    }
    return false;
}

static void add_relatives(GArray *relatives, HistoryCache *cache, const RedJob *red,
                          const WorkflowRun *run)
{
    const GPtrArray *jobs = history_cache_jobs(cache, run);
    if (!jobs)
        return;
    ARRAY_EACH (RunJob, job, jobs) {
        RelatedJob relative = {relation_of(red->job, job), run->workflow, job->name};
        bool is_itself =
            relative.relation == RELATION_SAME_NAME && run->workflow == red->run->workflow;
        if (relative.relation != RELATION_NONE && !is_itself && !is_listed(relatives, &relative))
            g_array_append_val(relatives, relative);
    }
}

/* A red run may lack the jobs that follow a broken build, so the newest green one is asked too. */
static bool shows_its_workflow(const GPtrArray *runs, const WorkflowRun *run)
{
    if (run->conclusion != CONCLUSION_GREEN && run->conclusion != CONCLUSION_RED)
        return false;
    ARRAY_EACH (WorkflowRun, newer, runs) {
        if (newer == run)
            break;
        if (newer->workflow == run->workflow && newer->conclusion == run->conclusion)
            return false;
    }
    return true;
}

GArray *related_jobs_histories(HistoryCache *cache, const RedJob *red, guint most)
{
    g_autoptr(GArray) relatives = g_array_new(FALSE, FALSE, sizeof(RelatedJob));
    STRV_EACH (event, WORDS("push", "schedule")) {
        RunQuery query = {.event = *event,
                          .branch = red->base,
                          .before = red->run,
                          .most = RUNS_TO_FIND_WORKFLOWS};
        const GPtrArray *runs = history_cache_runs(cache, &query);
        ARRAY_EACH (WorkflowRun, run, runs)
            if (shows_its_workflow(runs, run))
                add_relatives(relatives, cache, red, run);
    }
    Relation closest = RELATION_NONE;
    for (guint i = 0; i < relatives->len; i++)
        closest = MAX(closest, g_array_index(relatives, RelatedJob, i).relation);

    GArray *all = g_array_new(FALSE, FALSE, sizeof(JobHistory));
    for (guint i = 0; i < relatives->len && all->len < MOST_RELATED; i++) {
        const RelatedJob *relative = &g_array_index(relatives, RelatedJob, i);
        if (relative->relation != closest)
            continue;
        JobHistory history = history_of(cache, red, relative, most);
        g_array_append_val(all, history);
    }
    return all;
}
