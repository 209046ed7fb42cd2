/* Finds the first bad one of an ordered list, when the fault may be flaky and some cannot
 * be judged. It knows nothing of commits, and does no I/O. */
#pragma once

#include "base/error.h"

typedef struct {
    gint64 runs, reproductions;
    bool skipped; /* It failed in another way, or did not run. */
} TrialRuns;

/* Runs a candidate up to `runs` times, stopping at `enough` reproductions. */
typedef bool Oracle(guint index, gint64 runs, gint64 enough, TrialRuns *trial, void *data,
                    GError **error);

typedef enum {
    SEARCH_FOUND,
    SEARCH_RANGE,
    SEARCH_BAD_END_PASSES,
    SEARCH_BAD_END_SKIPPED,
    SEARCH_GOOD_END_FAILS,
    SEARCH_GOOD_END_SKIPPED
} SearchEnd;

typedef struct {
    /* The caller sets these. */
    guint count; /* The first candidate is thought to be good, and the last bad. */
    double confidence;
    gint64 most_runs; /* for measuring the rate at the bad end */
    guint likely_bad; /* This one is tried before the middle, unless it is 0. */
    Oracle *oracle;
    void *data;

    /* The search sets these. */
    SearchEnd end;
    guint last_good, first_bad; /* All the candidates between them were skipped. */
    TrialRuns rate;             /* measured at the bad end */
    gint64 runs_per_step;
} BoundarySearch;

#define SEARCH_RATE_FAILURES 10 /* enough to measure a rate */
#define SEARCH_RATE_RUNS 100

bool search_run(BoundarySearch *search, GError **error);

/* Whether `last_good` and `first_bad` were both seen to be so. */
bool search_has_boundary(const BoundarySearch *search);

/* The candidates that are still to be tried if none is skipped, from the one at `index` on. */
guint search_steps_left(const BoundarySearch *search, guint index);
