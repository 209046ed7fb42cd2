/* The cache says which runs a branch had, which jobs a run had, and what a job showed. What has
 * finished cannot change, so it is kept in a store and GitHub is asked for it only once.
 *
 * The first trouble, such as a rate limit or the end of the budget, stops all further requests. The
 * store still answers after that, so a caller goes on and then says that it was cut short. */
#pragma once

#include "job/runs.h"
#include "log/log.h"
#include "log/roll.h"

typedef enum {
    LOG_READ,
    LOG_EXPIRED,
    LOG_ABSENT, /* GitHub has none, as for a job whose runner was lost or never came. */
} LogState;

/* This is what one finished job showed. */
typedef struct {
    LogState state;
    GPtrArray *failures;
    char *unexplained;
    Device device;
    Roll roll;
} LogSummary;
SCHEMA_DECLARE(LogSummary, log_summary)

LogSummary *log_summary_from_log(const Log *log);

typedef struct HistoryCache HistoryCache;

HistoryCache *history_cache_new(const char *repository);
void history_cache_free(HistoryCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryCache, history_cache_free)

/* Makes no request after this moment of clock_seconds. */
void history_cache_set_deadline(HistoryCache *cache, double moment);

/* Returns what stopped the requests, or NULL. */
const GError *history_cache_trouble(const HistoryCache *cache);

/* Says whether another request may be made. */
bool history_cache_may_ask(HistoryCache *cache);

typedef struct {
    gint64 workflow;   /* This is 0 for every workflow. */
    const char *event; /* This is NULL for every event. */
    const char *branch;
    const WorkflowRun *before;
    guint most;
} RunQuery;

/* Each of these lends its answer for as long as the cache lives. */

/* Returns the WorkflowRuns that tested the branch itself, newest first. It is never NULL. */
const GPtrArray *history_cache_runs(HistoryCache *cache, const RunQuery *query);

/* These return NULL after trouble. The list holds RunJobs. */
const GPtrArray *history_cache_jobs(HistoryCache *cache, const WorkflowRun *run);
const LogSummary *history_cache_summary(HistoryCache *cache, const RunJob *job);
