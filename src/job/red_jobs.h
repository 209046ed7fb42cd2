/* This module finds the failed jobs behind an address, and says for each what it was testing. */
#pragma once

#include "fetch/link.h"
#include "job/runs.h"

typedef struct {
    RunJob job;
    WorkflowRun run;
    char *base; /* This is the branch that it tested, or that its change is meant for. */
} RedJob;
SCHEMA_DECLARE(RedJob, red_job)

/* Returns RedJobs, and never none. name is that of --job, and base that of --branch; each may be
 * NULL. */
GPtrArray *red_jobs_find(const Link *link, const char *name, const char *base, GError **error);

char *red_jobs_default_branch(const char *repository, GError **error);
