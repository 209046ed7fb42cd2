/* A job history is one job through the runs of a branch. This module reads what a history says
 * about a failure, and downloads as few logs as will tell. */
#pragma once

#include "triage/history_cache.h"
#include "triage/triage_status.h"

/* Both members are borrowed from the cache. */
typedef struct {
    const char *job;
    const GPtrArray *runs; /* These are WorkflowRuns, newest first. */
} JobHistory;

/* Says what one run shows of the failure, in all its attempts at the named job. The texts of a
 * PastRun belong to the cache. */
PastRun job_history_read_run(HistoryCache *cache, const WorkflowRun *run, const char *job,
                             const Failure *failure);

/* Returns a PastRun for each run. *presumed is set if a pass was taken from a log that counts
 * the passing tests without naming them. */
GArray *job_history_read(HistoryCache *cache, const JobHistory *history, const Failure *failure,
                         bool *presumed);
