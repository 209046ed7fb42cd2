/* A bisection is the record of a search for the first bad commit or toolchain: its steps so far,
 * and at the end its answer. It is also the journal from which an interrupted search resumes. */
#pragma once

#include "recipe/overrides.h"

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

typedef struct {
    char *first_bad; /* This is NULL when it is not known, and `reason` says why. */
    char *subject, *last_good;
    GStrv range; /* When skipped steps hide the first bad one, it is among these. */
    char *reason;
    double confidence;
    gint64 runs_per_step;
    GPtrArray *steps;
    Rung rung;      /* on which the failure showed */
    GStrv reverted; /* These brought the failure too, but were undone before the bad end. */
    Failure held;   /* This failure counted as bad. */
} Bisection;
SCHEMA_DECLARE(Bisection, bisection)

/* Returns the step that was taken at a candidate, or NULL. */
const BisectStep *bisection_step_at(const Bisection *bisection, const char *candidate);
