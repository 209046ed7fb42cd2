/* What one local run of one test showed. Runners make observations, and the verdict judges them. */
#pragma once

#include "match/compare.h"

typedef enum { OUTCOME_NOT_RUN, OUTCOME_PASSED, OUTCOME_FAILED, OUTCOME_EXPECTED_FAILURE } Outcome;

/* Whether a test gave a simulated GPU any kernel or copy to run. */
typedef enum { SUBMISSIONS_UNKNOWN, SUBMISSIONS_NONE, SUBMISSIONS_SOME } Submissions;

/* Owns its fields, but for `volatiles`. */
typedef struct {
    Outcome outcome;
    Failure *failure;    /* A failed run has one, and an expected failure may. */
    char *doubt;         /* Why it did not run, or why this very pass proves nothing. */
    char *skip;          /* the reason that the test gave for not running */
    GStrv commands;      /* the keys of the commands or inner tests that passed, */
    bool lists_commands; /* if the runner shows them */
    bool absent;         /* not run, because this commit has no such test */
    bool idle;           /* passed, though none of the tests inside it did */
    bool status_only;    /* passed, by nothing but the exit status of one of CI's steps */
    char *parameter;     /* A googletest case that passed had this one. */
    char *output;

    /* The replay adds the circumstances of the run. */
    bool other_compiler; /* The compiler was not the one that CI had. */
    bool same_tree;      /* The code was exactly the commit that CI tested. */
    bool own_time_limit; /* The limit was the user's, not the suite's or CI's. */
    bool simulated;      /* The GPU was simulated, and ran no kernel. */
    LineMatch lines;     /* the line of its failure against CI's */

    /* Experiments add these, where the match is not certain. */
    const VolatileOutput *volatiles;
    char *setup_fault;      /* A control failed or a file is missing, and this says how. */
    bool will_fail_toggled; /* The change gave the test ctest's WILL_FAIL, or took it away. */
    Submissions submissions;
} Observation;

Observation *observation_new(Outcome outcome, const char *output);
Observation *observation_failed(Failure *failure, const char *output); /* takes the failure */
Observation *observation_not_run(const char *output, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* `runner` skipped it, for a reason that may be NULL. */
Observation *observation_skipped(const char *output, const char *runner, const char *why);
Observation *observation_not_found(const char *output, const char *why);
void observation_free(void *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)
