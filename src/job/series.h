/* A series is one job through the runs of a branch. This module reads what a series says about a
 * failure, and downloads as few logs as will tell. */
#pragma once

#include "job/records.h"
#include "job/standing.h"

/* Both members are borrowed from the records. */
typedef struct {
    const char *job;
    const GPtrArray *runs; /* These are WorkflowRuns, newest first. */
} Series;

/* Says what one run shows of the failure, in all its attempts at the named job. The texts of a
 * RunSighting belong to the records. */
RunSighting series_sight_run(Records *records, const WorkflowRun *run, const char *job,
                             const Failure *failure);

/* Returns a RunSighting for each run. *presumed is set if a pass was taken from a log that counts
 * the passing tests without naming them. */
GArray *series_sight(Records *records, const Series *series, const Failure *failure,
                     bool *presumed);
