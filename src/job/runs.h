/* GitHub's pull requests, workflow runs and jobs, parsed into the facts that cirepro uses. */
#pragma once

#include "log/log.h"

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

/* Times are in ISO 8601 and UTC, so they sort as text. */
typedef struct {
    gint64 id, workflow, attempt;
    Trigger trigger;
    Conclusion conclusion;
    char *commit, *branch;
    char *owner; /* of the repository that has the branch */
    char *base;  /* of its pull request; GitHub omits it for a fork's */
    char *created;
} WorkflowRun;
SCHEMA_DECLARE(WorkflowRun, workflow_run)

/* One execution of a job. A second attempt is another RunJob of the same name. */
typedef struct {
    gint64 id, run, attempt;
    char *name, *runner;
    GStrv labels; /* the kind of runner that it asked for */
    Conclusion conclusion;
} RunJob;
SCHEMA_DECLARE(RunJob, run_job)

typedef struct {
    char *head; /* a commit */
    char *base; /* a branch */
} PullRequest;
SCHEMA_DECLARE(PullRequest, pull_request)

WorkflowRun *workflow_run_read(const json_t *answer);
WorkflowRun *workflow_run_fetch(const char *repository, gint64 id, GError **error);

/* Negative when run a began after run b, so that it sorts the newest first. */
int workflow_run_compare(const WorkflowRun *a, const WorkflowRun *b);

RunJob *run_job_fetch(const char *repository, const char *id, GError **error);

/* Returns the RunJobs of all the attempts of a run, earliest attempt first. */
GPtrArray *run_jobs_fetch(const char *repository, gint64 run, GError **error);

char *run_job_url(const char *repository, const RunJob *job);

/* Reads the log of a finished job, through the cache. file may be NULL; else it gets the path. */
Log *run_job_read_log(const char *repository, const RunJob *job, char **file, GError **error);

PullRequest *pull_request_fetch(const char *repository, const char *number, GError **error);

/* Returns NULL when it cannot be found. */
PullRequest *pull_request_of_run(const char *repository, const WorkflowRun *run);
