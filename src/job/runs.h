/* These are GitHub's workflow runs and their jobs, with only the facts that triage needs. */
#pragma once

#include "base/schema.h"

typedef enum {
    CONCLUSION_NONE, /* It has not finished. */
    CONCLUSION_GREEN,
    CONCLUSION_RED,
    CONCLUSION_CANCELLED,
    CONCLUSION_SKIPPED,
    CONCLUSION_COUNT,
} Conclusion;

typedef enum {
    TRIGGER_OTHER,
    TRIGGER_BRANCH, /* A push or a schedule started it, so it tested the tip of its branch. */
    TRIGGER_PULL_REQUEST,
} Trigger;

typedef struct {
    gint64 id, workflow, attempt;
    Trigger trigger;
    Conclusion conclusion;
    char *commit, *branch;
    char *created; /* This is in ISO 8601, so it sorts as text. */
} WorkflowRun;
SCHEMA_DECLARE(WorkflowRun, workflow_run)

/* This is one execution of a job. A second attempt is another RunJob of the same name. */
typedef struct {
    gint64 id, run, attempt;
    char *name, *runner;
    GStrv labels; /* These say what kind of runner it asked for. */
    Conclusion conclusion;
} RunJob;
SCHEMA_DECLARE(RunJob, run_job)

WorkflowRun *workflow_run_read(const json_t *answer);
RunJob *run_job_read(const json_t *answer);

/* Returns the RunJobs of all the attempts of a run, earliest attempt first. */
GPtrArray *run_jobs_fetch(const char *repository, gint64 run, GError **error);

char *run_job_url(const char *repository, const RunJob *job);

/* This is negative when run a began after run b, so that it sorts the newest first. */
int workflow_run_compare(const WorkflowRun *a, const WorkflowRun *b);
