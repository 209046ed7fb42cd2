/* `bisect` finds the first commit, or the first toolchain, that fails in the way that CI did. */
#pragma once

#include "replay/replay.h"
#include "study/bisection.h"

typedef struct {
    const char *good, *bad;
    char *const *toolchains; /* These are searched instead of commits, with the oldest first. */
    bool nightlies;
    double confidence;
} BisectRequest;

/* Each step is recorded until the end, so the same call resumes after an interruption. */
Bisection *bisect(const Recipe *recipe, const Overrides *overrides, const BisectRequest *request,
                  GError **error);
