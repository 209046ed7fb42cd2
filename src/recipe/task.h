/* A task is the first stage of a replay: what to do, settled before anything is fetched or run.
 * It screens the recipe by the policy, applies the overrides, and sorts the failures into batches.
 */
#pragma once

#include "recipe/overrides.h"

/* The tests that one runner takes together, on one device. */
typedef struct {
    const Suite *suite;
    const Device *wanted;
    bool hangs;       /* Its tests timed out in CI, so the other batches do not wait for it. */
    GPtrArray *tests; /* Tests, borrowed from the failures of the task's `ci` */
} Batch;

/* Why one failure cannot be replayed at all. */
typedef struct {
    const Failure *test;
    const char *reason; /* borrowed from the program, the profile or `ci` */
} Obstacle;

typedef struct {
    const Overrides *overrides; /* borrowed */
    Profile *profile;
    Recipe *ci;     /* the recipe as it was given, less what the policy drops */
    Recipe *recipe; /* the same with the overrides applied */
    GStrv unknown;  /* The profile does not know these options, so they need the user's consent. */

    GPtrArray *tests; /* the Test of each failure of `ci`, borrowed */

    /* Each failure of `ci` is in one of these. */
    GPtrArray *batches;
    GPtrArray *build_failures; /* Failures of the configure step or of build targets */
    GPtrArray *obstacles;
} Task;

Task *task_new(const Recipe *recipe, const Overrides *overrides, GError **error);
void task_free(Task *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)

/* A test that is not the task's own, such as a control, has no failure, and an empty fault. */
const Failure *task_failure_of(const Task *task, const Test *test);
const Fault *task_expected(const Task *task, const Test *test);

bool task_has_work(const Task *task);

/* Whether CI's own steps build and test. All failures are then in batches. */
bool task_runs_steps(const Task *task);

/* Whether the project that is built is itself the toolchain, as intel/llvm is, and not
 * something that a toolchain builds. */
bool task_builds_toolchain(const Task *task);

/* Whether a toolchain is all that the tests need, so that no build tree is. */
bool task_needs_only_toolchain(const Task *task);

/* Whether a file of the repository is part of such a suite, and so of no build tree. */
bool task_is_in_standalone_suite(const Task *task, const char *path);

GStrv task_test_names(const Task *task);

/* The targets through which CI ran the tests. */
GStrv task_check_targets(const Task *task);

/* Whether CI's failure, of any of the tests, was in compiling it. */
bool task_blames_compiler(const Task *task);
bool tests_blame_compiler(const Task *task, const GPtrArray *tests);
bool failures_blame_compiler(const GPtrArray *failures);

/* Returns where a lit test's file is in a checkout, or NULL if the profile does not say. */
char *suite_test_path(const Suite *suite, const char *checkout, const Test *test);

/* Estimates how long this machine needs for all that CI ran with the test; 0 if that is unknown. */
gint64 recipe_seconds_of_whole_run(const Recipe *recipe, const Test *test);

/* The recipe's repository, or else its profile's; NULL if neither names one. */
char *recipe_repository(const Recipe *recipe);

/* The names of other tests that are known to run too. CI's targets may not be known to build them.
 */
GStrv task_other_tests(const Task *task);
