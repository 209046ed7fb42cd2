/* Finds the first bad one of an ordered list, when the fault may be flaky and some cannot be
 * judged. It knows nothing of commits, and does no I/O. */
#pragma once

#include "base/error.h"

typedef struct {
    gint64 runs, reproductions;
    bool skipped; /* it failed otherwise, or did not run */
} Trial;

/* Runs a candidate up to `runs` times, stopping at `enough` reproductions. */
typedef bool Oracle(guint index, gint64 runs, gint64 enough, Trial *trial, void *data,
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
    guint count;       /* the first is thought good, and the last bad */
    double confidence; /* wanted */
    gint64 most_runs;  /* to spend on measuring the rate at the bad end */
    Oracle *oracle;
    void *data;

    SearchEnd end;
    guint last_good, first_bad; /* all between them were skipped */
    Trial rate;                 /* at the bad end */
    gint64 runs_per_step;
} Search;

#define SEARCH_RATE_FAILURES 10 /* reproductions that measure a rate well enough */
#define SEARCH_RATE_RUNS 100

bool search_run(Search *search, GError **error);
