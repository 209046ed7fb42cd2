#include "runner/runner.h"

#include "base/text.h"
#include "runner/check_target.h"
#include "runner/ci_steps.h"
#include "toolchain/targets.h"

extern const RunnerMethods catch2_runner;
extern const RunnerMethods ctest_runner;
extern const RunnerMethods gtest_runner;
extern const RunnerMethods lit_runner;

static const RunnerMethods *const runners[] = {
    &catch2_runner,
    &ctest_runner,
    &gtest_runner,
    &lit_runner,
};

const RunnerMethods *runner_of(const Suite *suite)
{
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++)
        if (runners[i]->runner == suite->runner)
            return runners[i];
    return NULL;
}

bool runner_run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error)
{
    if (bench->build->steps)
        return ci_steps_run(bench, tests, repeats, observer, error);
    const RunnerMethods *runner = runner_of(bench->suite);
    if (runner)
        return check_target_run(runner, bench, tests, repeats, observer, error);

    g_auto(GStrv) names = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++)
        strv_add(&names, runner_names[runners[i]->runner]);
    g_autofree char *listed = strv_join(", ", names);
    return fail(error, ERROR_INPUT, "the runner of suite '%s' must be one of %s",
                bench->suite->name, listed);
}

GStrv runner_list_beside(const Bench *bench, const Test *test)
{
    const RunnerMethods *runner = runner_of(bench->suite);
    if (!runner || !runner->list_beside)
        return NULL;
    return runner->list_beside(bench, test);
}

/* CI's targets are unknown, so whatever a test may load at run time is built with it. */
static void add_libraries(const BuildTree *tree, GStrv *targets)
{
    const Graph *graph = build_tree_graph(tree, NULL);
    if (!graph)
        return;
    g_auto(GStrv) libraries = targets_libraries(graph);
    strv_extend_once(targets, libraries);
}

/* The profile does not say what the suite needs. CI's own targets do, where the recipe has them. */
static void add_targets_of_tests(const Task *task, const Batch *batch, const BuildTree *tree,
                                 GStrv *targets)
{
    const RunnerMethods *runner = runner_of(batch->suite);
    bool names_programs = true;
    ARRAY_EACH (Test, test, batch->tests)
        names_programs &= test->program && batch->suite->runner != RUNNER_LIT;
    bool as_in_ci = task->recipe->targets;
    if (!as_in_ci && !names_programs)
        strv_add_once(targets, "all");
    ARRAY_EACH (Test, test, batch->tests)
        if (runner && runner->add_targets)
            runner->add_targets(test, tree, targets);
    if (runner && runner->add_targets && batch->suite->runner == RUNNER_CTEST) {
        g_auto(GStrv) neighbours = task_other_tests(task);
        STRV_EACH (name, neighbours)
            runner->add_targets(&(Test){.name = *name}, tree, targets);
    }
    bool self_contained = batch->suite->self_contained && task_builds_toolchain(task);
    if (!as_in_ci && names_programs && !self_contained)
        add_libraries(tree, targets);
}

static void add_batch_targets(const Task *task, const Batch *batch, const BuildTree *tree,
                              GStrv *targets)
{
    if (batch->suite->standalone)
        strv_extend_once(targets, task->profile->toolchain_targets);
    else if (batch->suite->targets)
        strv_extend_once(targets, batch->suite->targets);
    else
        add_targets_of_tests(task, batch, tree, targets);
}

GStrv runner_targets(const Task *task, const BuildTree *tree)
{
    GStrv targets = g_strdupv(task->recipe->targets);
    ARRAY_EACH (Batch, batch, task->batches)
        add_batch_targets(task, batch, tree, &targets);
    return targets;
}
