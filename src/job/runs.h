/* GitHub's pull requests, workflow runs and jobs, parsed into the facts that cirepro uses. */
#pragma once

#include "log/log.h"

typedef enum {
    CONCLUSION_NONE, /* It has not finished. */
    CONCLUSION_GREEN,
    CONCLUSION_RED,
    CONCLUSION_CANCELLED,
    CONCLUSION_SKIPPED,
    CONCLUSION_UNAPPROVED, /* A run waits for a maintainer, and has no jobs. */
    CONCLUSION_UNSTARTED,  /* GitHub could not start a run, so it has no jobs. */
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
    char *name, *event, *author;
    char *commit, *branch;
    bool is_revert; /* as the title of its commit says */
    char *owner;    /* of the repository that has the branch */
    char *base;     /* of its pull request; GitHub omits it for a fork's */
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

/* Both are borrowed. */
typedef struct {
    const RunJob *job;
    const WorkflowRun *run;
} JobInRun;

typedef struct {
    char *head;   /* a commit */
    char *base;   /* a branch */
    char *merged; /* a time, or NULL */
} PullRequest;
SCHEMA_DECLARE(PullRequest, pull_request)

WorkflowRun *workflow_run_fetch(const char *repository, gint64 id, GError **error);

/* Returns the WorkflowRuns that a path below /repos/ lists, newest first. It stops at the page that
 * gives enough. */
GPtrArray *workflow_runs_fetch(const char *path, size_t enough, GError **error);

/* Negative when run a began after run b, so that it sorts the newest first. */
int workflow_run_compare(const WorkflowRun *a, const WorkflowRun *b);

RunJob *run_job_fetch(const char *repository, const char *id, GError **error);

/* Returns the RunJobs of all the attempts of a run, earliest attempt first. */
GPtrArray *run_jobs_fetch(const char *repository, gint64 run, GError **error);

/* False when the labels are unknown. */
bool run_jobs_have_same_labels(const RunJob *a, const RunJob *b);

char *run_job_url(const char *repository, const RunJob *job);

/* Returns the failure for which GitHub stopped a job, such as its time limit or a lost runner. The
 * log does not have it. Returns NULL if there is none, and sets an error if GitHub would not say.
 */
Failure *run_job_find_stop(const char *repository, const RunJob *job, GError **error);

/* What a job's Log was made from. */
typedef struct {
    char *file; /* in the cache; NULL when there is only GitHub's word on why the job stopped */
    bool whole;
    bool stop_is_unknown; /* The job was cancelled, perhaps at its time limit. */
} JobLogFile;

/* Reads the log of a finished job through the cache, and adds the failure that stopped the job.
 * source may be NULL; else the caller frees its file. */
Log *run_job_read_log(const char *repository, const RunJob *job, JobLogFile *source,
                      GError **error);

PullRequest *pull_request_fetch(const char *repository, const char *number, GError **error);

/* Returns NULL when it cannot be found. */
PullRequest *pull_request_of_run(const char *repository, const WorkflowRun *run);
