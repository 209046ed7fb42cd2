/* intel/llvm's pre-commit jobs split the end-to-end suite in two. The build job runs lit in
 * build-only mode, without devices and with parameters of its own, and a test job then runs lit in
 * run-only mode on what that left. This module does the first half. */
#pragma once

#include "runner/lit_suite.h"

/* A split is what the first half has settled about each test. */
typedef struct {
    GPtrArray *ready;         /* These borrowed tests go on to the run-only pass. */
    GHashTable *build_errors; /* a message for each of those that did not compile */
    bool run_only;

    /* The visitor shows the observer a scene of the run-only pass, with what the first one did. */
    Observer visitor;
    const Observer *observer;
    GStrv lines, started; /* the first test's RUN lines there, and those that lit got to */
    Failure *failure;
} Split;

void sycl_split_clear(Split *split);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Split, sycl_split_clear)

/* Puts the tests' binaries into the suite's directory, from CI's artifact or by a build-only pass.
 * The observer gets each test that does not compile. If the job was not split, all are ready. */
bool sycl_split_build(const Bench *bench, const LitSuite *suite, const GPtrArray *tests,
                      const Observer *observer, Split *split, GError **error);

/* Amends what the run-only pass showed of a test by what the first half knows. */
void sycl_split_review(const Split *split, const Test *test, const Fault *expected,
                       Observation *seen);
