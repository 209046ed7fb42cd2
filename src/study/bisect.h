/* The first commit, or toolchain, that fails the way CI did. */
#pragma once

#include "replay/replay.h"

typedef struct {
    char *candidate;
    char *mark; /* good, bad or skip */
    gint64 runs, reproductions;
    bool prebuilt;
    char *reason;
} BisectStep;
SCHEMA_DECLARE(BisectStep, bisect_step)

typedef struct {
    char *first_bad; /* NULL when it is not known; reason says why */
    char *subject, *last_good;
    GStrv range; /* those that may be the first bad one, when skips hide it */
    char *reason;
    double confidence;
    gint64 runs_per_step;
    GPtrArray *steps;
    Failure held; /* the failure that counted as bad */
} Bisection;
SCHEMA_DECLARE(Bisection, bisection)

typedef struct {
    const char *good, *bad;
    char *const *toolchains; /* instead of commits, oldest first */
    bool nightlies;
    double confidence;
} BisectRequest;

/* Each step is recorded until the end, so the same call resumes. */
Bisection *bisect(const Recipe *recipe, const Overrides *overrides, const BisectRequest *request,
                  GError **error);
