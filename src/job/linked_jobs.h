/* From the address of a job, a run, a pull request or a commit to its jobs. */
#pragma once

#include "fetch/link.h"
#include "job/runs.h"

#define WORKFLOW_UNSTARTED "GitHub could not start the workflow, as when its file has an error"

typedef struct {
    const Link *link;  /* borrowed */
    GPtrArray *runs;   /* WorkflowRuns */
    GPtrArray *jobs;   /* RunJobs of every attempt, red or not */
    PullRequest *pull; /* NULL unless the address is that of one */
} LinkedJobs;

/* Listing a run's jobs costs a request, which is wasted on a run that never failed. */
typedef enum { RUNS_THAT_FAILED, RUNS_ALL } RunScope;

/* Of a commit's runs of one workflow, it takes only the newest. */
LinkedJobs *linked_jobs_find(const Link *link, RunScope scope, GError **error);
void linked_jobs_free(LinkedJobs *linked);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkedJobs, linked_jobs_free)

/* Lends the last red attempt at each job, even if a later one passed. A job that hit its time limit
 * is red. Other cancelled jobs count only when no job failed. Where there is none, the error says
 * why. name is that of --job, or NULL. */
GPtrArray *linked_jobs_red(const LinkedJobs *linked, const char *name, GError **error);

/* Says what has not been tested yet, and may still fail. */
GStrv linked_jobs_untested(const LinkedJobs *linked, const char *name);

bool linked_jobs_ran_again(const LinkedJobs *linked, const RunJob *job);

/* Lends the run of one of the jobs. Only for the address of a job does that take a request. Of a
 * run that has expired, it may know only the id. */
const WorkflowRun *linked_jobs_run(LinkedJobs *linked, const RunJob *job, GError **error);
