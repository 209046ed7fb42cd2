/* The sentences that every kind of report shares. Each returned char * is the caller's. */
#pragma once

#include "base/output.h"
#include "result/result.h"

const char *wording_verdict(Verdict verdict); /* NOT REPRODUCED */
Style wording_style(Verdict verdict);
const char *wording_test_name(const TestResult *test);

char *wording_outcome(const TestResult *test); /* passed 30 of 30 runs */
char *wording_rate(const Result *result);      /* NULL after a single run */
char *wording_baseline(const Result *result);  /* NULL without one */
char *wording_next_step(const Result *result);

/* A few words on a cell: its counts, or why it has none. */
char *wording_cell(const Result *cell);

/* A value of the table of CI against here, with its SHAs cut short. */
char *wording_value(const char *value);
