/* A workflow for pull requests never runs on the branch, so its jobs have no past of their own
 * there. This module finds the jobs of the branch that do the same work. */
#pragma once

#include "triage/job_history.h"

/* All is borrowed. */
typedef struct {
    const RunJob *job;
    const WorkflowRun *run;
    const char *base; /* the branch that it tested, or that its change is meant for */
} RedJob;

/* Returns the JobHistory of the job itself, in up to `most` runs. */
JobHistory related_jobs_own_history(HistoryCache *cache, const RedJob *red, guint most);

/* Returns the JobHistory of related jobs. They are the jobs of its name in other workflows or,
 * failing that, those that ask for the same kind of runner. */
GArray *related_jobs_histories(HistoryCache *cache, const RedJob *red, guint most);
