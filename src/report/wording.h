/* The sentences that every kind of report shares. Each returned char * is the caller's. */
#pragma once

#include "base/output.h"
#include "result/result.h"

/* Returns a verdict in capitals, such as "NOT REPRODUCED". */
const char *wording_verdict(Verdict verdict);
Style wording_style(Verdict verdict);
const char *wording_test_name(const TestResult *test);

/* Whether its `observed` holds a failure that the report should show. */
bool wording_failed_here(const TestResult *test);

/* Returns "22 cases: 20 reproduced, 2 inconclusive". */
char *wording_total(const Result *result, const char *noun);

/* Returns what a test did, such as "passed 30 of 30 runs". */
char *wording_outcome(const TestResult *test);

/* These return NULL when there was only one run, and when there was no baseline. */
char *wording_rate(const Result *result);
char *wording_baseline(const Result *result);

/* Returns what the user might best do next. The result must have a test. */
char *wording_next_step(const Result *result);

/* Returns a few words on a cell: its counts, or why it has none. */
char *wording_cell(const Result *cell);

/* Returns a value of the table of CI against here, with its SHAs cut short. */
char *wording_value(const char *value);
