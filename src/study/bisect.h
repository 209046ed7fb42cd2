/* `bisect` finds the first commit, or the first toolchain, that fails in the way that CI did. */
#pragma once

#include "replay/trials.h"

typedef enum { MARK_SKIP, MARK_GOOD, MARK_BAD, MARK_COUNT } BisectMark;
extern const char *const bisect_mark_names[MARK_COUNT];

typedef struct {
    char *candidate;
    BisectMark mark;
    gint64 runs, reproductions;
    bool prebuilt;
    char *reason;
} BisectStep;
SCHEMA_DECLARE(BisectStep, bisect_step)

/* The steps so far, and at the end the answer. An interrupted search resumes from it. */
typedef struct {
    char *first_bad; /* NULL when it is not known, and `reason` says why */
    char *subject, *last_good;
    GStrv range; /* When skipped steps hide the first bad one, it is among these. */
    char *reason;
    double confidence;
    gint64 runs_per_step;
    GPtrArray *steps;
    Rung rung;       /* on which the failure showed */
    GStrv reverted;  /* These brought the failure too, but were undone before the bad end. */
    Failure held;    /* the failure that counts as bad */
    bool tests_only; /* The test passes with the whole patch, so only its tests were carried. */
} Bisection;
SCHEMA_DECLARE(Bisection, bisection)

typedef struct {
    const char *good, *bad;  /* Either may be NULL. */
    char *const *toolchains; /* searched instead of commits; the oldest is first */
    bool nightlies;
    double confidence;
} BisectRequest;

/* Each step is recorded until the end, so the same call resumes after an interruption. */
Bisection *bisect(Trials *trials, const Recipe *recipe, const Overrides *overrides,
                  const BisectRequest *request, GError **error);
