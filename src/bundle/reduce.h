/* This module shrinks a bundle's test with C-Vise, which tries smaller and smaller versions of it
 * and keeps those for which run.sh still sees the failure. */
#pragma once

#include "bundle/specimen.h"

typedef struct {
    double budget; /* in seconds; 0 takes the default */
    gint64 jobs;   /* 0 takes one for each core */
    /* The test must keep passing with these. Either may be NULL, which means the failing one. */
    const char *good_toolchain;
    const char *good_device;
} ReductionTerms;

/* Fails unless C-Vise is installed and the terms make sense. It runs no test. */
bool reduction_check_terms(const ReductionTerms *terms, GError **error);

/* Shrinks the file at src/test in the bundle, in place. seconds is how long run.sh took. The caller
 * has to confirm the outcome, since the script's marks are looser than a signature. */
bool reduction_run(const Specimen *specimen, const ReductionTerms *terms, const char *bundle,
                   const char *test, double seconds, GError **error);
