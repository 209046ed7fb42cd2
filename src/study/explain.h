/* Which of CI's departures from the defaults a failure needs; or what might bring it out. */
#pragma once

#include "study/settings.h"

typedef struct {
    Verdict verdict;
    char *finding;
    GPtrArray *needed, *not_needed, *undecided; /* Settings */
    GPtrArray *tried;                           /* Settings that did not bring the failure out */
    GPtrArray *remaining;                       /* Differences from CI, the likeliest cause first */
    gint64 runs_per_trial;
    char *recipe; /* the file with the reduced one */
} Explanation;
SCHEMA_DECLARE(Explanation, explanation)

/* overrides->budget is for the whole. The reduced recipe goes to path, or else beside the first
 * result. */
Explanation *explain(const Recipe *recipe, const Overrides *overrides, const char *path,
                     GError **error);
