/* What a count of failures in independent runs says of their rate. */
#pragma once

#include <glib.h>

#define RATE_CONFIDENCE 0.95

/* The unchanged tree runs this often to measure its rate, unless that takes longer than this. */
#define RATE_MEASURING_RUNS 10
#define RATE_MEASURING_SECONDS 60

typedef struct {
    double low, high;
} Interval;

/* Returns Clopper and Pearson's exact interval. It is two-sided, unless there were no failures. */
Interval rate_interval(gint64 failures, gint64 runs);

/* Returns the chance that a fault, seen this often, hides for `passes` runs. It allows for the rate
 * being only estimated, from a uniform prior. */
double rate_chance_of_hiding(gint64 failures, gint64 runs, gint64 passes);

/* Returns the fewest passes for which that chance is within the risk. */
gint64 rate_passes_needed(gint64 failures, gint64 runs, double risk);

/* Returns the passes in a row after which the fault would have hidden one time in a hundred. */
gint64 rate_passes_to_trust_fix(gint64 failures, gint64 runs);

typedef struct {
    gint64 failures, runs;
} Tally;

/* Returns the chance that `with` would have at least its share of the failures if both tallies had
 * one rate. This is Fisher's exact test, one-sided. */
double rate_chance_of_luck(Tally with, Tally without);

/* Returns words such as "3 of 30 runs". */
char *tally_in_words(Tally tally);
