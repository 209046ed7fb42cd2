/* A control is a test that passed in CI and needs the same set-up as one that failed. It runs on
 * the same bench. If it fails or is skipped here, then the set-up is at fault, and the failed test
 * says nothing about CI's fault. If it passes, what it printed is harmless. */
#pragma once

#include "runner/runner.h"

typedef enum {
    CONTROL_NONE, /* The recipe names none, or this commit has none of those that it names. */
    CONTROL_SKIPPED,
    CONTROL_FAILED,
    CONTROL_PASSED,
} ControlOutcome;

typedef struct {
    ControlOutcome outcome;
    char *name;
    char *output;
    Failure *failure; /* One that failed has this. */
    char *fault; /* For one that failed or was skipped, this reason names the test and the cause. */
} Control;

/* This remembers the controls that ran on one bench, so that failed tests can share them. */
typedef struct Controls Controls;

Controls *controls_new(const Bench *bench);
void controls_free(Controls *controls);

/* Runs the test's candidates in turn until one passes or fails. The answer belongs to `controls`,
 * and is NULL only on an error. */
const Control *controls_run(Controls *controls, const Test *test, GError **error);

/* A paste, or the log of a quiet runner, names no test that passed. The closest test that the
 * recipe does not expect to fail then stands in. Nothing is known of what it did in CI, so it
 * counts only if it passes, or fails exactly as the test did here. */
const Control *controls_run_neighbour(Controls *controls, const Test *test, const Fault *here,
                                      GError **error);

/* Runs one test once, uncounted, and returns what its runner saw. */
Observation *control_observe(const Bench *bench, const Test *test, GError **error);
