/* What a replay found. Every report is drawn from this alone. */
#pragma once

#include "result/verdict.h"

typedef struct {
    char *test;
    Verdict verdict;
    Strength match;
    char *reason;
    gint64 runs; /* those that passed or failed */
    gint64 reproductions, other_failures;
    Failure expected, observed;
    char *output; /* the end of the run that decided */
} TestResult;
SCHEMA_DECLARE(TestResult, test_result)

/* One row of the table of CI against here. NULL is unknown. */
typedef struct {
    char *factor, *ci, *local;
} Difference;
SCHEMA_DECLARE(Difference, difference)

typedef struct {
    char *commit;
    char *finding; /* introduced-here, already-failing, flaky-on-both or inconclusive */
    char *reason;
    gint64 runs, reproductions;
} Baseline;

typedef struct {
    Verdict verdict;
    Strength match;
    char *reason;
    gint64 runs, reproductions; /* of the test that decided */
    double rate_low, rate_high;
    gint64 runs_to_trust_fix;
    GPtrArray *tests;
    GPtrArray *setup;       /* Differences: every factor, */
    GPtrArray *differences; /* and those that are not as in CI */
    GStrv notes;
    bool prebuilt; /* the code under test was not built here */
    Baseline baseline;
    GStrv factors; /* of a matrix cell, as typed */
    Device device, ci_device;
    GStrv devices; /* selectors of all that could have run it */
    char *repository, *commit, *origin;
    char *recipe, *recipe_id; /* its text, and recipe_identity */
    char *host, *date;
    char *directory; /* with each step's output */
    GStrv typed;     /* the options that replay its recipe on this machine in the same way */
    double seconds;
} Result;
SCHEMA_DECLARE(Result, result)

/* Counts one more run of a test. */
void test_result_add(TestResult *test, const Observation *seen);

/* Sets a row of the table; again for the same factor, it joins the values. */
void result_compare(Result *result, const char *factor, const char *ci, const char *local,
                    bool differs);
const Difference *result_row(const GPtrArray *rows, const char *factor);

/* Draws the whole's verdict and rate from the tests'. */
void result_conclude(Result *result);
const TestResult *result_deciding_test(const Result *result); /* NULL when it has none */
