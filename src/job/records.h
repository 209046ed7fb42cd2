/* The records say which runs a branch had, which jobs a run had, and what a job showed. What has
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
} Showing;
SCHEMA_DECLARE(Showing, showing)

Showing *showing_from_log(const Log *log);

typedef struct Records Records;

Records *records_new(const char *repository);
void records_free(Records *records);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Records, records_free)

/* Makes no request after this moment of clock_seconds. */
void records_set_deadline(Records *records, double moment);

/* Returns what stopped the requests, or NULL. */
const GError *records_trouble(const Records *records);

/* Says whether another request may be made. */
bool records_may_ask(Records *records);

typedef struct {
    gint64 workflow;   /* This is 0 for every workflow. */
    const char *event; /* This is NULL for every event. */
    const char *branch;
    const WorkflowRun *before;
    guint most;
} RunQuery;

/* Each of these lends its answer for as long as the records live. */

/* Returns the WorkflowRuns that tested the branch itself, newest first. It is never NULL. */
const GPtrArray *records_runs(Records *records, const RunQuery *query);

/* These return NULL after trouble. The list holds RunJobs. */
const GPtrArray *records_jobs(Records *records, const WorkflowRun *run);
const Showing *records_showing(Records *records, const RunJob *job);
