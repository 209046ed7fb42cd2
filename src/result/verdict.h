/* The verdict on one run of one test is a pure function of what CI saw and what happened here. */
#pragma once

#include "result/observation.h"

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
    char *reason; /* the caller's, or NULL */
    bool certain; /* No experiment could change this verdict. */
} Judgement;

/* Whether a decides over b when tests or runs are combined. */
bool verdict_outranks(Verdict a, Verdict b);
int verdict_exit_status(Verdict verdict);

Judgement verdict_judge(const Failure *expected, const Observation *seen);

/* Return new strings, or NULL: why the test chose not to do its work, and the doubt on a
 * pass that was not of the command or the parameter that failed in CI. */
char *verdict_skip_reason(const Fault *ci, const Observation *seen);
char *verdict_other_command(const Failure *ci, const Observation *seen);

/* Whether a failure needs no kernel to run: a compile failure, a leak, an exception with which the
 * runtime refuses something, a failed query of the device, or a kernel compiler's crash. */
bool simulated_can_show(const Fault *fault);

/* Whether a pass would have CI's signature if its status had been a failure's. */
bool verdict_pass_reads_as_failure(const Fault *ci, const Observation *seen);
