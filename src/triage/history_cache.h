/* The cache says which runs a branch had, which jobs a run had, and what a job showed. What has
 * finished cannot change, so it is kept in a store and GitHub is asked for it only once.
 *
 * The first trouble, such as a rate limit or the end of the budget, stops all further requests. The
 * store still answers after that, so a caller goes on and then says that it was cut short. */
#pragma once

#include "job/runs.h"
#include "log/log.h"
#include "triage/tests_run.h"

typedef enum {
    LOG_READ,
    LOG_EXPIRED,
    LOG_ABSENT,    /* GitHub has none, or an empty one. */
    LOG_CUT_SHORT, /* It ends before the job does, or is some other text. */
} LogState;

/* What one finished job showed. */
typedef struct {
    LogState state;
    bool stop_is_unknown; /* See JobLogFile. */
    GPtrArray *failures;
    char *unexplained;
    Device device;
    TestsRun ran;
} LogSummary;
SCHEMA_DECLARE(LogSummary, log_summary)

LogSummary *log_summary_from_log(const Log *log);

/* Whether a failure of CI itself, outside any test, is among those that it shows. */
bool log_summary_shows_outage(const LogSummary *summary);

typedef struct HistoryCache HistoryCache;

/* While it lives, `cache prune` leaves the store and the logs. */
HistoryCache *history_cache_new(const char *repository);
void history_cache_free(HistoryCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryCache, history_cache_free)

/* Makes no request after this moment of clock_seconds, and ends one that is under way. 0 is never.
 */
void history_cache_set_deadline(HistoryCache *cache, double moment);

/* Returns what stopped the requests, or NULL. */
const GError *history_cache_trouble(const HistoryCache *cache);

/* Says whether another request may be made. */
bool history_cache_may_ask(HistoryCache *cache);

typedef struct {
    gint64 workflow;   /* 0 for every workflow */
    const char *event; /* NULL for every event */
    const char *branch;
    const WorkflowRun *run; /* The runs before this one are wanted, */
    const char *until;      /* or, if this is set, those after it up to this time. */
    bool of_other_changes;  /* They tested other people's pull requests, and not the branch. */
    guint most;             /* The nearest to the run are kept. */
} RunQuery;

/* Each of these lends its answer for as long as the cache lives. */

/* Returns WorkflowRuns, newest first. It is never NULL. */
const GPtrArray *history_cache_runs(HistoryCache *cache, const RunQuery *query);

/* These return NULL after trouble. The list holds RunJobs. */
const GPtrArray *history_cache_jobs(HistoryCache *cache, const WorkflowRun *run);
const LogSummary *history_cache_summary(HistoryCache *cache, const RunJob *job);
