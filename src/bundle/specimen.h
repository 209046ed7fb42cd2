/* A specimen is a lit test that has just failed here as it did in CI, with all that a bundle is
 * made from. It borrows everything, and lives only while the test's files and device are held. */
#pragma once

#include "base/sandbox.h"
#include "result/result.h"

typedef struct {
    const Result *result;
    const TestResult *test;
    const char *test_file;
    const char *checkout;  /* It holds the test and its inputs. */
    const char *directory; /* The commands ran here, and wrote below it. */
    const char *toolchain;
    const char *compiler;
    char *const *commands;    /* These are its RUN lines as lit ran them; the last one failed. */
    char *const *variables;   /* The replay gave the test these, */
    char *const *environment; /* and this is all that it saw. */
    char *const *machine;     /* Every step started from this environment, */
    const Sandbox *sandbox;   /* in this sandbox, unless that is NULL. */
} Specimen;
