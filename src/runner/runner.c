#include "runner/runner.h"

#include "base/text.h"
#include "placement/substitute.h"
#include "runner/check_target.h"
#include "toolchain/targets.h"

#include <math.h>

extern const TestRunner catch2_runner;
extern const TestRunner ctest_runner;
extern const TestRunner gtest_runner;
extern const TestRunner lit_runner;

static const TestRunner *const runners[] = {
    &catch2_runner,
    &ctest_runner,
    &gtest_runner,
    &lit_runner,
};

const TestRunner *runner_of(const Suite *suite)
{
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++)
        if (runners[i]->runner == suite->runner)
            return runners[i];
    return NULL;
}

bool runner_run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error)
{
    const TestRunner *runner = runner_of(bench->suite);
    if (runner)
        return check_target_run(runner, bench, tests, repeats, observer, error);

    g_auto(GStrv) names = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(runners); i++)
        strv_add(&names, runner_names[runners[i]->runner]);
    g_autofree char *listed = strv_join(", ", names);
    return fail(error, ERROR_INPUT, "the runner of suite '%s' must be one of %s",
                bench->suite->name, listed);
}

GStrv runner_list_beside(const Bench *bench, const Failure *test)
{
    const TestRunner *runner = runner_of(bench->suite);
    if (!runner || !runner->list_beside)
        return NULL;
    return runner->list_beside(bench, test);
}

static void add_all_once(GStrv *list, char *const *more)
{
    STRV_EACH (item, more)
        strv_add_once(list, *item);
}

/* CI's targets are unknown, so whatever a test may load at run time is built with it. */
static void add_libraries(const BuildTree *tree, GStrv *targets)
{
    g_autoptr(Graph) graph = graph_read(tree->directory, NULL);
    if (!graph)
        return;
    g_auto(GStrv) libraries = targets_libraries(graph);
    add_all_once(targets, libraries);
}

/* The profile does not say what the suite needs. CI's own targets do, where the recipe has them. */
static void add_targets_of_tests(const Task *task, const Batch *batch, const BuildTree *tree,
                                 GStrv *targets)
{
    const TestRunner *runner = runner_of(batch->suite);
    bool names_programs = true;
    ARRAY_EACH (Failure, test, batch->tests)
        names_programs &= test->program && batch->suite->runner != RUNNER_LIT;
    bool as_in_ci = task->recipe->targets;
    if (!as_in_ci && !names_programs)
        strv_add_once(targets, "all");
    ARRAY_EACH (Failure, test, batch->tests)
        if (runner && runner->add_targets)
            runner->add_targets(test, tree, targets);
    if (runner && runner->add_targets && batch->suite->runner == RUNNER_CTEST) {
        g_auto(GStrv) neighbours = conditions_neighbours(&task->recipe->conditions);
        STRV_EACH (name, neighbours)
            runner->add_targets(&(Failure){.test = *name}, tree, targets);
    }
    bool self_contained = batch->suite->self_contained && task_builds_toolchain(task);
    if (!as_in_ci && names_programs && !self_contained)
        add_libraries(tree, targets);
}

static void add_batch_targets(const Task *task, const Batch *batch, const BuildTree *tree,
                              GStrv *targets)
{
    if (batch->suite->standalone)
        add_all_once(targets, task->profile->toolchain_targets);
    else if (batch->suite->targets)
        add_all_once(targets, batch->suite->targets);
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

gint64 bench_time_limit(const Bench *bench, const Failure *test)
{
    double typed = bench->context->task->overrides->timeout;
    if (typed > 0)
        return (gint64)ceil(typed);
    return test->timeout;
}

gint64 bench_whole_run_limit(const Bench *bench, const Failure *test)
{
    const gint64 slower_machine = 4;
    gint64 expected = recipe_seconds_of_whole_run(bench->context->task->ci, test);
    return MAX(bench_time_limit(bench, test), DEFAULT_TEST_SECONDS) + slower_machine * expected;
}

Rung bench_rung(const Bench *bench)
{
    return MAX(bench->context->task->overrides->rung, RUNG_TEST);
}

void bench_offer_rung(const Bench *bench, const Failure *test, Rung rung)
{
    if (rung > bench_rung(bench) && test->in_ci == IN_CI_FAILED)
        notes_offer_rung(bench->context->notes, test, rung);
}

GPtrArray *tests_group(const GPtrArray *tests, bool (*alike)(const Failure *a, const Failure *b))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (Failure, test, tests) {
        guint index = 0;
        while (index < groups->len && !alike(((GPtrArray *)groups->pdata[index])->pdata[0], test))
            index++;
        if (index == groups->len)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[index], test);
    }
    return groups;
}

GStrv bench_substitute(const Bench *bench, char *const *settings)
{
    return substitute_settings(bench->context->task, bench->build, &bench->placement->device,
                               settings);
}

bool bench_visit(const Bench *bench, const Observer *observer, char *const *environment,
                 const char *directory, char *const *commands, GError **error)
{
    if (!observer->visit)
        return true;
    g_auto(GStrv) as_in_test = g_strdupv((char **)environment);
    map_merge(&as_in_test, bench->placement->variables);
    Scene scene = {
        .directory = directory, .environment = as_in_test, .commands = commands, .bench = bench};
    STRV_EACH (command, commands)
        scene.command = *command;
    return observer->visit(&scene, observer->data, error);
}

void bench_doubt_neighbours(const Bench *bench, const Failure *test)
{
    if (!bench->context->task->overrides->exploring)
        notes_doubt(bench->context->notes, test,
                    "one of its neighbours did not run here (--alone leaves them out)");
}

GStrv bench_launch(const Bench *bench, char *const *argv)
{
    GStrv launched = g_strdupv(bench->placement->launcher);
    strv_extend(&launched, argv);
    return launched;
}

bool observer_ignore(G_GNUC_UNUSED const Failure *test, Observation *seen, G_GNUC_UNUSED void *data)
{
    observation_free(seen);
    return false;
}

guint repeats_neighbours(const Repeats *repeats)
{
    return strv_count(repeats->after) + strv_count(repeats->beside);
}

Observation *observation_timed_out(gint64 seconds, const char *output)
{
    Failure *failure = failure_new();
    failure_set_timeout(failure, seconds);
    return observation_failed(failure, output);
}
