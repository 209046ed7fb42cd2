/* A lit test that has just failed here as it did in CI, with all that a bundle is made from. It
 * borrows everything, and lives only while the test's files and device are held. */
#pragma once

#include "base/sandbox.h"
#include "report/scrubber.h"
#include "result/result.h"

typedef struct {
    const Result *result;
    const TestResult *test;
    const char *test_file; /* This path and the next three have no link in them. */
    const char *checkout;  /* holds the test and its inputs */
    const char *directory; /* where the commands ran and wrote */
    const char *toolchain;
    const char *compiler;
    char *const *commands;    /* its RUN lines as lit ran them; the last one failed */
    char *const *variables;   /* what the replay gave the test */
    char *const *asked;       /* those of them that the recipe or the user asked for */
    char *const *environment; /* all that the test saw */
    char *const *machine;     /* the environment that every step started from */
    const Sandbox *sandbox;   /* NULL for trusted code */
    bool no_sandbox;          /* The user has turned every sandbox off. */
    Scrubber *scrubber;
} FailedTest;
