/* `explain` finds which factors a failure needs, or what might bring it out. */
#pragma once

#include "recipe/factor.h"
#include "result/result.h"

/* An explanation says which of CI's departures from the defaults a failure needs. For a failure
 * that does not show, it says what was tried and what still differs. */
typedef struct {
    Verdict verdict;
    char *finding;
    GPtrArray *needed, *not_needed, *undecided; /* These hold Settings. */
    GPtrArray *tried;                           /* These Settings did not bring the failure out. */
    GPtrArray *remaining; /* These are Differences from CI, with the likeliest cause first. */
    gint64 runs_per_trial;
    char *recipe; /* This is the path of the reduced recipe. */
} Explanation;
SCHEMA_DECLARE(Explanation, explanation)

/* The budget in the overrides is for the whole. The reduced recipe is saved at `path`, or else
 * beside the first result. */
Explanation *explain(const Recipe *recipe, const Overrides *overrides, const char *path,
                     GError **error);
