/* The verdict on one run of one test: a pure function of what CI saw and what happened here. */
#pragma once

#include "log/failure.h"

typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_NOT_REPRODUCED,
    VERDICT_REPRODUCED,
    VERDICT_DIFFERENT,
    VERDICT_COUNT
} Verdict;
extern const char *const verdict_names[VERDICT_COUNT];

typedef enum { MATCH_NONE, MATCH_NAME, MATCH_STATUS, MATCH_SIGNATURE, MATCH_COUNT } Strength;
extern const char *const strength_names[MATCH_COUNT];

typedef enum { OUTCOME_NOT_RUN, OUTCOME_PASSED, OUTCOME_FAILED, OUTCOME_EXPECTED_FAILURE } Outcome;

/* What one local run showed. It owns its fields. */
typedef struct {
    Outcome outcome;
    Failure *failure;    /* OUTCOME_FAILED */
    char *doubt;         /* why it did not run, or why its pass proves nothing */
    GStrv commands;      /* the keys of those that passed, */
    bool lists_commands; /* if the runner shows them */
    char *output;
    bool other_compiler;  /* not the compiler that CI had */
    bool same_tree;       /* exactly the commit that CI tested */
    bool own_time_limit;  /* the user's, not the suite's or CI's */
    bool twin_of_ci_line; /* it failed on another line that has the same text as CI's */
} Observation;

Observation *observation_new(Outcome outcome, const char *output);
Observation *observation_failed(Failure *failure, const char *output); /* owns failure */
Observation *observation_not_run(const char *output, const char *format, ...) G_GNUC_PRINTF(2, 3);
void observation_free(void *observation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Observation, observation_free)

typedef struct {
    Verdict verdict;
    Strength match;
    char *reason; /* the caller's; may be NULL */
} Judgement;

Judgement verdict_judge(const Failure *expected, const Observation *seen);

/* Whether a decides over b when tests or runs are combined. */
bool verdict_outranks(Verdict a, Verdict b);
int verdict_exit_status(Verdict verdict);
