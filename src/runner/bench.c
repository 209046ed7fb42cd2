#include "runner/bench.h"

#include "base/interrupt.h"
#include "base/shell.h"
#include "base/text.h"
#include "placement/substitute.h"

#include <math.h>

gint64 bench_time_limit(const Bench *bench, const Test *test)
{
    double typed = bench->context->task->overrides->timeout;
    if (typed > 0)
        return (gint64)ceil(typed);
    return test->timeout;
}

gint64 bench_run_limit(const Bench *bench, const Test *test)
{
    gint64 limit = bench_time_limit(bench, test);
    return limit ? limit : DEFAULT_TEST_SECONDS;
}

gint64 bench_whole_run_limit(const Bench *bench, const Test *test)
{
    const gint64 slower_machine = 4;
    if (bench->context->task->overrides->mode.whole_run_seconds)
        return bench->context->task->overrides->mode.whole_run_seconds;
    gint64 expected = recipe_seconds_of_whole_run(bench->context->task->ci, test);
    return MAX(bench_time_limit(bench, test), DEFAULT_TEST_SECONDS) + slower_machine * expected;
}

const Fault *bench_expected(const Bench *bench, const Test *test)
{
    return task_expected(bench->context->task, test);
}

Rung bench_rung(const Bench *bench)
{
    return MAX(bench->context->task->overrides->rung, RUNG_TEST);
}

void bench_offer_rung(const Bench *bench, const Test *test, Rung rung)
{
    if (rung > bench_rung(bench) && test->in_ci == IN_CI_FAILED)
        notes_offer_rung(bench->context->notes, test, rung);
}

GPtrArray *tests_group(const GPtrArray *tests, bool (*alike)(const Test *a, const Test *b))
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    ARRAY_EACH (Test, test, tests) {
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

bool bench_visit_command(const Bench *bench, const Observer *observer, const char *directory,
                         char *const *argv, GError **error)
{
    g_autofree char *as_typed = argv ? shell_join(argv) : NULL;
    return bench_visit(bench, observer, bench->placement->environment, directory, WORDS(as_typed),
                       error);
}

void bench_doubt_neighbours(const Bench *bench, const Test *test)
{
    if (bench->context->task->overrides->mode.purpose != PURPOSE_SEARCH)
        notes_doubt(bench->context->notes, test,
                    "one of its neighbours did not run here (--alone leaves them out)");
}

char *bench_query(const Bench *bench, char *const *argv, const char *directory)
{
    Step step = {.argv = argv,
                 .environment = bench->placement->environment,
                 .variables = bench->placement->variables,
                 .directory = directory};
    return exec_query(bench->context->exec, &step);
}

GStrv bench_launch(const Bench *bench, char *const *argv)
{
    GStrv launched = g_strdupv(bench->placement->launcher);
    strv_extend(&launched, argv);
    return launched;
}

bool observer_ignore(G_GNUC_UNUSED const Test *test, Observation *seen, G_GNUC_UNUSED void *data)
{
    observation_free(seen);
    return false;
}

guint repeats_neighbours(const Repeats *repeats)
{
    return strv_count(repeats->after) + strv_count(repeats->beside);
}

bool repeats_out_of_time(const Repeats *repeats)
{
    return repeats->deadline > 0 && clock_seconds() > repeats->deadline;
}

Observation *observation_timed_out(gint64 seconds, const char *output)
{
    Failure *failure = failure_new();
    failure_set_timeout(failure, seconds);
    return observation_failed(failure, output);
}

void observation_withdraw(Observation *seen, char *why)
{
    seen->outcome = OUTCOME_NOT_RUN;
    g_clear_pointer(&seen->failure, failure_free);
    text_take(&seen->doubt, why);
}
