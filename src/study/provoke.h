/* `provoke` looks for conditions under which a failure shows, when it hides from a test that runs
 * alone on a quiet machine. */
#pragma once

#include "recipe/overrides.h"
#include "result/result.h"

typedef struct {
    Verdict verdict;
    Strength match;
    char *test;
    char *finding; /* This says it all in a sentence or two. */
    GStrv neighbours;
    GPtrArray *conditions; /* These are Settings, one of them for each neighbour. */
    gint64 runs, reproductions;
    gint64 runs_without, reproductions_without;
    gint64 runs_to_trust_fix;
    gint64 trials; /* This counts the replays. */
    GPtrArray *tried, *untried;
    char *recipe; /* This is the path of the recipe that holds the conditions. */
} Provocation;
SCHEMA_DECLARE(Provocation, provocation)

/* Saves the recipe at `path`, or else beside the last result. */
Provocation *provoke(const Recipe *recipe, const Overrides *overrides, const char *path,
                     GError **error);
