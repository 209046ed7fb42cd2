#include "runner/lit_command.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "runner/lit_extras.h"
#include "runner/lit_neighbours.h"
#include "runner/lit_results.h"

static const unsigned char driver_text[] = {
#include "runner/lit_driver.py.inc"
    0};

static const unsigned char bounds_text[] = {
#include "runner/lit_bounds.py.inc"
    0};

void lit_command_clear(LitCommand *command)
{
    g_strfreev(command->argv);
    g_strfreev(command->by_hand);
}

/* Returns the longest limit that the user or CI set for any of the tests, or 0. */
static gint64 longest_limit(const Bench *bench, const GPtrArray *tests)
{
    gint64 limit = 0;
    ARRAY_EACH (Test, test, tests)
        limit = MAX(limit, bench_time_limit(bench, test));
    return limit;
}

static GStrv lit_arguments(const Bench *bench, const LitSuite *suite, const GPtrArray *tests)
{
    GStrv arguments = NULL;
    lit_add_params(suite->params, &arguments);
    if (bench_rung(bench) == RUNG_TARGET) {
        gint64 workers = bench->context->task->ci->order.workers;
        if (workers)
            strv_addf(&arguments, "-j%" G_GINT64_FORMAT, MIN(workers, LIMIT_COPIES));
        strv_add(&arguments, suite->directory);
        return arguments;
    }
    lit_suite_add_tests(suite, tests, &arguments);
    return arguments;
}

static void add_repeat_options(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                               GStrv *argv)
{
    strv_addf(argv, "--runs=%" G_GINT64_FORMAT, repeats->runs);
    strv_addf(argv, "--copies=%" G_GINT64_FORMAT, repeats->copies);
    strv_addf(argv, "--enough=%" G_GINT64_FORMAT, repeats->enough);
    if (repeats->deadline > 0)
        strv_addf(argv, "--seconds=%.0f", MAX(repeats->deadline - clock_seconds(), 1));
    if (!tests_blame_compiler(bench->context->task, tests))
        strv_add(argv, "--compile-once");
}

/* lit scrubs the environment. A standalone suite has a parameter for values without a comma. */
static GStrv names_to_forward(const Bench *bench, char *const *variables)
{
    GStrv names = NULL;
    STRV_EACH (entry, variables)
        if (!bench->suite->standalone || strchr(*entry, ','))
            strv_take(&names, entry_name(*entry));
    return names;
}

bool lit_command_make(const Bench *bench, const LitSuite *suite, const GPtrArray *tests,
                      const Repeats *repeats, char *const *variables, const char *results,
                      LitCommand *command, GError **error)
{
    Executor *exec = bench->context->exec;
    command->limit = longest_limit(bench, tests);
    if (!command->limit)
        command->limit = DEFAULT_TEST_SECONDS;
    g_auto(GStrv) arguments = lit_arguments(bench, suite, tests);
    command->by_hand = g_strdupv(WORDS("python3", suite->lit, "-v", "-o", results));
    strv_extend(&command->by_hand, arguments);

    /* By itself, lit would refuse --timeout without psutil. */
    if (longest_limit(bench, tests))
        strv_addf(&arguments, "--timeout=%" G_GINT64_FORMAT, command->limit);
    g_autofree char *bounds = exec_path(exec, "lit_bounds.py");
    command->argv = g_strdupv(suite->python);
    strv_extend(&command->argv, WORDS(bounds, suite->lit));
    if (!exec_write_own_file(exec, bounds, (const char *)bounds_text, error))
        return false;

    g_auto(GStrv) forwarded = names_to_forward(bench, variables);
    g_auto(GStrv) extras = NULL;
    if (!lit_extras_prepare(bench, &extras, error))
        return false;
    if (!lit_neighbours_prepare(exec, repeats, &extras, error))
        return false;
    /* By itself, lit writes no result before it has all of them. */
    bool one_result = tests->len == 1 || bench_rung(bench) == RUNG_TARGET;
    if (repeats->runs == 1 && one_result && !forwarded && !extras) {
        strv_extend(&command->argv, WORDS(suite->lit, "-v", "-o", results));
        strv_extend(&command->argv, arguments);
        return true;
    }
    if (forwarded)
        exec_comment(exec, "OPEN: the next step's variables are passed through lit to the tests");
    if (repeats->runs > 1)
        exec_comment(exec, "the next step compiles once, and runs up to %" G_GINT64_FORMAT " times",
                     repeats->runs);

    g_autofree char *driver = exec_path(exec, "lit_driver.py");
    strv_extend(&command->argv, WORDS(driver, "--results", results));
    add_repeat_options(bench, tests, repeats, &command->argv);
    if (bench->context->task->overrides->mode.purpose == PURPOSE_SEARCH)
        strv_add(&command->argv, "--only-as-in-ci");
    strv_extend(&command->argv, extras);
    STRV_EACH (name, forwarded)
        strv_addf(&command->argv, "--forward=%s", *name);
    strv_extend(&command->argv, WORDS(suite->lit, "-v"));
    /* One test's clearing up between its repeats must not take another's files. */
    if (repeats->runs > repeats->copies || repeats_neighbours(repeats))
        strv_add(&command->argv, "-j1");
    strv_extend(&command->argv, arguments);
    return exec_write_own_file(exec, driver, (const char *)driver_text, error);
}
