/* Where no good commit is given, `bisect` looks for one: first the last that CI saw pass, and then
 * ever further back. */
#pragma once

#include "recipe/recipe.h"
#include "source/history.h"

typedef struct {
    Repository *repository; /* These two are borrowed. */
    const Commit *bad;
    char *likely_bad; /* the oldest commit that is thought to fail, or NULL */

    /* These count the commits before the bad one. */
    guint tried, farthest, failing;
    guint skips;
    bool at_root;
} GoodEnd;

void good_end_clear(GoodEnd *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GoodEnd, good_end_clear)

/* Returns the Commits from the first guess to the bad one. If triage knows none, it goes `back`. */
GPtrArray *good_end_guess(GoodEnd *search, const Recipe *recipe, guint back, GError **error);

/* The line's oldest commit `fails`, or else cannot be judged. This returns the line to try next.
 * When the search is given up, the error is ERROR_UNANSWERED. */
GPtrArray *good_end_step_back(GoodEnd *search, const GPtrArray *line, bool fails, GError **error);
