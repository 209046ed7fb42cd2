/* Runs CI's own steps, from an empty workspace up to the first in which one of the task's tests
 * failed. The rest are the tests' command, which runner/ci_steps.c repeats. */
#pragma once

#include "log/log.h"
#include "result/observation.h"
#include "steps/layout.h"

typedef struct {
    Workspace *workspace; /* All that the steps write lies in its `sources`. */
    Layout layout;
    bool changed;        /* The tree under test is not CI's. */
    GStrv rest;          /* the numbers of the steps that are still to run */
    GStrv installed;     /* the skipped commands that a container's image has had instead */
    GStrv refused;       /* and those that it could not have */
    Observation *broken; /* how an earlier step failed to build, if one did */
    char *trouble;       /* what the first step said that failed only here */
    Compiler *compiler;  /* as CMake named it in those steps */
    GStrv found;         /* and the packages that it found */
} Steps;

Steps *steps_run_earlier(const Context *context, const Sources *sources, GError **error);
void steps_free(Steps *steps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Steps, steps_free)

/* Returns the command that runs these steps. It needs `variables`. */
GStrv steps_command(const Steps *steps, char *const *numbers);

/* Returns the variables for that command. Those in `ours` hold against CI's. */
GStrv steps_variables(const Context *context, const Steps *steps, char *const *ours);

/* What one of the steps in a command's output did. */
typedef struct {
    char *text;
    bool ended; /* It was not cut off. */
    int status;
    Log *log; /* its text, read as CI's was */
} StepOutcome;

StepOutcome steps_read_outcome(const Context *context, gint64 number, const char *output);
/* Reads the text of a step that passed as if it had failed. */
Log *steps_read_as_failed(const Context *context, gint64 number, const StepOutcome *outcome);
void step_outcome_clear(StepOutcome *outcome);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StepOutcome, step_outcome_clear)

/* Returns the first failure to configure or compile in a step's log, or NULL. */
const Failure *steps_failure_of_build(const Log *log);

/* CI's texts hold what its own run had worked out. Returns how that may not hold for this run of
 * the steps up to `number`, or NULL. An output that differs is a doubt too. */
char *steps_stale_value(const Context *context, const Steps *steps, gint64 number);

/* Makes doubts of the commands that have been skipped or replaced so far. */
void steps_doubt_skipped(const Context *context, const Steps *steps);
