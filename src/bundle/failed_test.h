/* A test that has just failed here as it did in CI, with all that a bundle is made from. It borrows
 * everything, and lives only while the test's files and device are held. */
#pragma once

#include "bundle/pinned.h"
#include "report/scrubber.h"

typedef struct {
    const Result *result;
    const TestResult *test;
    const Failure *failure; /* what it showed, or why it has no binary */

    /* A lit test has the first of these, and a googletest case the second. */
    const char *test_file; /* This path and the next three then have no link in them. */
    const PinnedBuild *pinned;

    const char *checkout;     /* holds the test and its inputs */
    const char *directory;    /* where the commands ran and wrote */
    const char *toolchain;    /* A case may need none, */
    const char *compiler;     /* and then has no SYCL compiler. */
    char *const *commands;    /* as they ran; the last one failed */
    guint building;           /* This many of them ran in a build-only pass. */
    char *const *variables;   /* what the replay gave the test */
    char *const *asked;       /* those of them that the recipe or the user asked for */
    char *const *environment; /* all that the test saw */
    char *const *machine;     /* the environment that every step started from */
    const Sandbox *sandbox;   /* NULL for trusted code */
    bool no_sandbox;          /* The user has turned every sandbox off. */
    Scrubber *scrubber;
} FailedTest;
