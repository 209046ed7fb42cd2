/* What the runners share. Each runs a batch's tests and records every run of each. */
#pragma once

#include "run/step.h"

#define DEFAULT_TEST_SECONDS 600 /* upstream's limit for an E2E test */

typedef struct {
    gint64 runs, copies;
    gint64 enough;   /* failures; 0: no limit */
    double deadline; /* by clock_seconds; 0: none */
} Repeats;

bool lit_run(Run *run, Batch *batch, const Repeats *repeats, GError **error);
bool gtest_run(Run *run, Batch *batch, const Repeats *repeats, GError **error);
bool ctest_run(Run *run, Batch *batch, const Repeats *repeats, GError **error);

/* Owns seen. */
void batch_record(Run *run, const Batch *batch, TestResult *test, Observation *seen);

/* CI's limit for a test that timed out there, unless the user gave one; 0 for the runner's own. */
gint64 batch_time_limit(const Run *run, const TestResult *test);
Observation *batch_timed_out(gint64 seconds, const char *output);

/* A test that is one command, which writes a report file. */
typedef struct {
    char *const *argv; /* the report's path is joined to the last word */
    const char *directory;
    double timeout;
    Observation *(*observe)(const TestResult *test, const StepOutput *output,
                            const char *report_path);
} TestCommand;

bool batch_repeat(Run *run, const Batch *batch, TestResult *test, const TestCommand *command,
                  const Repeats *repeats, GError **error);

/* Shows the run's visitor, if it has one, where a test ran. */
bool batch_visit(Run *run, const Batch *batch, const char *directory, const char *command,
                 GError **error);

/* --check: sets the checkers up, and reads what they said of a run. */
bool checks_prepare(Run *run, Batch *batch, GError **error);
void checks_read(Run *run, Observation *seen);
