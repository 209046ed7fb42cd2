/* A check target is a target of the build that runs tests, as `check-all` does. A replay builds
 * what it depends on and starts the tests itself, except on the rung `target`. */
#pragma once

#include "runner/bench.h"

/* Runs the tests with the runner, or through their check target where the rung asks for that. A
 * target that is not run, and that does more than start tests, leaves a doubt. */
bool check_target_run(const RunnerMethods *runner, const Bench *bench, const GPtrArray *tests,
                      const Repeats *repeats, const Observer *observer, GError **error);

/* Returns the test's own among the failures of a run of many tests, or NULL. */
const Failure *check_target_find_failure(const Bench *bench, const GPtrArray *failures,
                                         const Test *test);
