/* `provoke` looks for conditions under which a failure shows, when it hides from a test that runs
 * alone on a quiet machine. */
#pragma once

#include "replay/trials.h"

typedef struct {
    Verdict verdict;
    Likeness match;
    char *test;
    char *finding; /* all of it, in a sentence or two */
    GStrv neighbours;
    GPtrArray *conditions; /* Settings; one for each neighbour */
    gint64 runs, reproductions;
    gint64 runs_without, reproductions_without;
    gint64 runs_to_trust_fix;
    gint64 trials;
    GPtrArray *tried, *untried;
    char *recipe; /* the path of the one that holds the conditions */
} Provocation;
SCHEMA_DECLARE(Provocation, provocation)

/* Saves the recipe at `path`, or else beside the last result. */
Provocation *provoke(Trials *trials, const Recipe *recipe, const Overrides *overrides,
                     const char *path, GError **error);
