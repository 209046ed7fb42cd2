/* Shrinks a bundle's test with C-Vise, which tries smaller and smaller versions of it
 * and keeps those for which run.sh still sees the failure. */
#pragma once

#include "bundle/failed_test.h"

typedef struct {
    double budget; /* in seconds; 0 takes the default */
    gint64 jobs;   /* 0 takes one for each core */
    /* The test must keep passing with these. Either may be NULL, which means the failing one. */
    const char *good_toolchain;
    const char *good_device;
} ReductionOptions;

/* Fails unless C-Vise is installed and the options make sense. It runs no test. */
bool reduction_check(const ReductionOptions *options, GError **error);

/* Shrinks the file at src/test in the bundle, in place. seconds is how long run.sh took. The caller
 * has to confirm the outcome, since the script's marks are looser than a signature. */
bool reduction_run(const FailedTest *failed, const ReductionOptions *options, const char *bundle,
                   const char *test, double seconds, GError **error);
