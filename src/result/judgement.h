/* A judgement is one of the four verdicts on one run of one test, with its strength and reason. */
#pragma once

#include "match/compare.h"

typedef enum {
    VERDICT_INCONCLUSIVE,
    VERDICT_NOT_REPRODUCED,
    VERDICT_REPRODUCED,
    VERDICT_DIFFERENT,
    VERDICT_COUNT
} Verdict;
extern const char *const verdict_names[VERDICT_COUNT];

typedef struct {
    Verdict verdict;
    Likeness match;
    char *reason; /* The caller owns it, and it may be NULL. */
    bool certain; /* No experiment could change this verdict. */
} Judgement;

/* Whether a decides over b when tests or runs are combined. */
bool verdict_outranks(Verdict a, Verdict b);
int verdict_exit_status(Verdict verdict);
