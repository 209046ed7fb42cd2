/* `explain` finds which factors a failure needs, or what might bring it out. */
#pragma once

#include "recipe/factor.h"
#include "replay/trials.h"

/* Which of CI's departures from the defaults a failure needs. For a failure
 * that does not show, it says what was tried and what still differs. */
typedef struct {
    Verdict verdict;
    char *finding;
    GPtrArray *needed, *not_needed, *undecided; /* Settings */
    GPtrArray *tried;                           /* Settings that did not bring the failure out */
    GPtrArray *remaining;                       /* Differences from CI, the likeliest cause first */
    gint64 runs_per_trial;
    char *recipe; /* the path of the reduced one */
} Explanation;
SCHEMA_DECLARE(Explanation, explanation)

/* Saves the reduced recipe at `path`, or else beside the first result. */
Explanation *explain(Trials *trials, const Recipe *recipe, const Overrides *overrides,
                     const char *path, GError **error);
