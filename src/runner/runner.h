/* A runner knows one way of running tests, such as lit or ctest, and of reading what became of
 * each. Each is a row of the table in runner.c. */
#pragma once

#include "runner/bench.h"

/* Returns NULL if no runner is the suite's. */
const RunnerMethods *runner_of(const Suite *suite);

/* Runs the tests with the runner of the bench's suite. */
bool runner_run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error);

/* Returns the names of the tests that stand beside this one at this commit, if any are known. */
GStrv runner_list_beside(const Bench *bench, const Test *test);

/* Returns the targets that all of a task's tests need built. */
GStrv runner_targets(const Task *task, const BuildTree *tree);
