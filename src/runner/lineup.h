/* A lineup runs several tests at a time, where that cannot change a verdict. A run that company may
 * have affected does not count, and is made again alone. */
#pragma once

#include "runner/repeat.h"

typedef struct Lineup Lineup;

/* `tests` are all that the runner was given. */
Lineup *lineup_new(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                   const Observer *observer);
void lineup_free(Lineup *lineup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lineup, lineup_free)

/* Returns false if the test can have no company, so that the caller must run it. Otherwise it
 * copies the command, but for its `observe_data`. */
bool lineup_take(Lineup *lineup, const Test *test, const TestCommand *command);

bool lineup_run(Lineup *lineup, GError **error);
