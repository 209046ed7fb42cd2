#include "job/kin.h"

#include "base/text.h"

#define MOST_KIN 10
#define RUNS_TO_FIND_WORKFLOWS 99

typedef enum { KINSHIP_NONE, KINSHIP_SAME_WORK, KINSHIP_SAME_NAME } Kinship;

typedef struct {
    Kinship kinship;
    gint64 workflow;
    const char *job;
} Relative;

static Series series_of(Records *records, const RedJob *red, const Relative *relative, guint most)
{
    RunQuery query = {
        .workflow = relative->workflow, .branch = red->base, .before = &red->run, .most = most};
    return (Series){relative->job, records_runs(records, &query)};
}

Series kin_own_series(Records *records, const RedJob *red, guint most)
{
    Relative itself = {KINSHIP_SAME_NAME, red->run.workflow, red->job.name};
    return series_of(records, red, &itself, most);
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

static Kinship kinship_of(const RunJob *job, const RunJob *other)
{
    if (text_equal(job->name, other->name))
        return KINSHIP_SAME_NAME;
    /* A saved log does not show its labels. */
    bool labels_known = job->labels && other->labels;
    if (labels_known && same_labels(job->labels, other->labels))
        return KINSHIP_SAME_WORK;
    if (!labels_known && text_equal(callee_of(job->name), callee_of(other->name)))
        return KINSHIP_SAME_WORK;
    return KINSHIP_NONE;
}

static bool is_listed(const GArray *relatives, const Relative *relative)
{
    for (guint i = 0; i < relatives->len; i++) {
        const Relative *listed = &g_array_index(relatives, Relative, i);
        if (listed->workflow == relative->workflow && text_equal(listed->job, relative->job))
            return true;
    }
    return false;
}

static void add_relatives(GArray *relatives, Records *records, const RedJob *red,
                          const WorkflowRun *run)
{
    const GPtrArray *jobs = records_jobs(records, run);
    if (!jobs)
        return;
    ARRAY_EACH (RunJob, job, jobs) {
        Relative relative = {kinship_of(&red->job, job), run->workflow, job->name};
        bool is_itself =
            relative.kinship == KINSHIP_SAME_NAME && run->workflow == red->run.workflow;
        if (relative.kinship != KINSHIP_NONE && !is_itself && !is_listed(relatives, &relative))
            g_array_append_val(relatives, relative);
    }
}

/* A red run may lack the jobs that follow a broken build, so the newest green one is asked too. */
static bool shows_its_workflow(const GPtrArray *runs, const WorkflowRun *run)
{
    if (run->ending != ENDING_GREEN && run->ending != ENDING_RED)
        return false;
    ARRAY_EACH (WorkflowRun, newer, runs) {
        if (newer == run)
            break;
        if (newer->workflow == run->workflow && newer->ending == run->ending)
            return false;
    }
    return true;
}

GArray *kin_series(Records *records, const RedJob *red, guint most)
{
    g_autoptr(GArray) relatives = g_array_new(FALSE, FALSE, sizeof(Relative));
    STRV_EACH (event, WORDS("push", "schedule")) {
        RunQuery query = {.event = *event,
                          .branch = red->base,
                          .before = &red->run,
                          .most = RUNS_TO_FIND_WORKFLOWS};
        const GPtrArray *runs = records_runs(records, &query);
        ARRAY_EACH (WorkflowRun, run, runs)
            if (shows_its_workflow(runs, run))
                add_relatives(relatives, records, red, run);
    }
    Kinship closest = KINSHIP_NONE;
    for (guint i = 0; i < relatives->len; i++)
        closest = MAX(closest, g_array_index(relatives, Relative, i).kinship);

    GArray *all = g_array_new(FALSE, FALSE, sizeof(Series));
    for (guint i = 0; i < relatives->len && all->len < MOST_KIN; i++) {
        const Relative *relative = &g_array_index(relatives, Relative, i);
        if (relative->kinship != closest)
            continue;
        Series series = series_of(records, red, relative, most);
        g_array_append_val(all, series);
    }
    return all;
}
