/* Runs a test's neighbours around it, where each test is one command. */
#pragma once

#include "runner/bench.h"

/* Returns the command that runs one neighbour of a test. `data` is the runner's own. */
typedef GStrv NeighbourCommand(const char *name, const void *data);

typedef struct {
    const Bench *bench;
    const Repeats *repeats;
    NeighbourCommand *command_of;
    const void *data;
    const char *sign_of_running; /* A neighbour that really ran has this pattern in its output. */
    Step like; /* A neighbour's step has this one's environment, directory and limit. */

    gint64 rounds;
    bool any_absent; /* Some neighbour could not run. */
    double first_round_seconds;
} Neighbours;

/* Runs the earlier neighbours, one by one. */
bool neighbours_run_before(Neighbours *neighbours, GError **error);

/* Runs the steps at once, with the concurrent neighbours repeating until the first step has ended.
 * The steps' own outputs are the first in the array. */
GPtrArray *neighbours_run_with(Neighbours *neighbours, const Step *steps, guint count,
                               GError **error);
