/* A workflow for pull requests never runs on the branch, so its jobs have no past of their own
 * there. The jobs of the branch that do the same work stand in. */
#pragma once

#include "triage/history_cache.h"

/* Returns JobInRuns: the branch's jobs of the same name in other workflows or, failing that, those
 * that ask for the same kind of runner. */
GArray *related_jobs_find(HistoryCache *cache, JobInRun red, const char *branch);
