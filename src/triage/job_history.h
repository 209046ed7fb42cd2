/* What one job says about a failure through a list of runs, from
 * as few logs as will tell. */
#pragma once

#include "triage/history_cache.h"
#include "triage/triage_status.h"

/* Says what one run shows of the failure, in all its attempts at the named job. The texts of a
 * PastRun belong to the cache. */
PastRun job_history_read_run(HistoryCache *cache, const WorkflowRun *run, const char *job,
                             const Failure *failure);

/* Returns a PastRun for each of the WorkflowRuns, which are newest first. It follows the job
 * through a change of name, and adds a note for each thing that it had to assume. */
GArray *job_history_read(HistoryCache *cache, JobInRun job, const GPtrArray *runs,
                         const Failure *failure, GStrv *notes);
