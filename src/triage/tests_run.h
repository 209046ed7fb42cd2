/* The tests that ran in a job and did not fail. A job that passed is evidence
 * about a test only if the test ran in it. */
#pragma once

#include "failure/failure.h"

/* Each list of names is one text, with a newline before and after every name. */
typedef struct {
    char *passed;
    char *failed_as_marked; /* lit's XFAIL results */
    char *skipped;
    bool hides_passes; /* A suite counted more passes than it named, as lit does without -v. */
    GStrv backends;    /* that lit said it would use */
} TestsRun;
extern const Schema tests_run_schema;

typedef enum {
    RAN_NOT_SHOWN, /* The test did not run, or nothing shows that it did. */
    RAN_AND_PASSED,
    RAN_PERHAPS, /* It may be among the passes that were only counted. */
} RanAnswer;

/* Reads the text of a log again for what a Log leaves out. passed is that of its Log. */
void tests_run_read(const char *text, size_t length, char *const *passed, TestsRun *ran);

/* Says whether the test of a failure ran on the same backend, and did what it is meant to do. */
RanAnswer tests_run_find(const TestsRun *ran, const Failure *failure);
