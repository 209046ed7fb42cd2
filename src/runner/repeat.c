#include "runner/repeat.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "runner/litter.h"

typedef struct {
    const Bench *bench;
    const Failure *test;
    const TestCommand *command;
    const Observer *observer;
    Company company;
    const Litter *litter;
    gint64 done;
    bool any_failed;
    bool counts_only_failures;
    bool wanted; /* The observer has use for more runs. */
} Series;

static GStrv command_line(const Series *series, const char *report_path)
{
    GStrv argv = bench_launch(series->bench, NULL);
    if (series->bench->placement->checks.valgrind)
        strv_extend(&argv, WORDS("valgrind", "--trace-children=yes"));
    strv_extend(&argv, series->command->argv);
    if (series->command->writes_no_report)
        return argv;
    char **last = &argv[strv_count(argv) - 1];
    text_take(last, g_strconcat(*last, report_path, NULL));
    return argv;
}

static Observation *observe(const Series *series, const StepOutput *output, const char *report_path)
{
    if (output->timed_out)
        return observation_timed_out((gint64)series->command->timeout, output->text);
    return series->command->observe(series->test, output, report_path);
}

/* Runs this many copies at once. */
static bool run_round(Series *series, guint copies, GError **error)
{
    Executor *exec = series->bench->context->exec;
    if (!company_run_before(&series->company, error))
        return false;
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) reports = NULL;
    Step steps[LIMIT_COPIES];
    for (guint i = 0; i < copies; i++) {
        strv_take(&reports, exec_report_path(exec, i, "report"));
        g_ptr_array_add(lines, command_line(series, reports[i]));
        steps[i] = series->company.like;
        steps[i].argv = lines->pdata[i];
    }
    if (!series->done)
        steps[0].doing = "testing";

    g_autoptr(GPtrArray) outputs = company_run_with(&series->company, steps, copies, error);
    if (!outputs)
        return false;
    for (guint i = 0; i < copies; i++) {
        Observation *seen = observe(series, outputs->pdata[i], reports[i]);
        if (seen->outcome == OUTCOME_PASSED && series->company.any_absent)
            bench_doubt_neighbours(series->bench, series->test);
        series->any_failed |= seen->outcome == OUTCOME_FAILED;
        if (series->counts_only_failures && seen->outcome != OUTCOME_FAILED)
            observation_free(seen);
        else
            series->wanted = series->observer->record(series->test, seen, series->observer->data);
    }
    series->done += copies;
    return true;
}

static bool goes_on(const Series *series, const Repeats *repeats)
{
    bool out_of_time = repeats->deadline > 0 && clock_seconds() > repeats->deadline;
    return series->wanted && series->done < repeats->runs && !out_of_time;
}

/* Copies share a directory, so one may remove the file that would have made another fail. Their
 * passes stand only if the test passes by itself too. */
static bool check_alone(void *data, GError **error)
{
    Series *series = data;
    if (!litter_remove(series->litter, error))
        return false;
    series->counts_only_failures = true;
    return run_round(series, 1, error);
}

static bool run_rounds(Series *series, const Repeats *repeats, GError **error)
{
    for (;;) {
        guint copies = (guint)MIN(repeats->copies, repeats->runs - series->done);
        if (!run_round(series, copies, error))
            return false;
        if (!goes_on(series, repeats))
            break;
        if (!litter_remove(series->litter, error))
            return false;
    }
    if (repeats->copies == 1 || series->any_failed || !series->wanted)
        return true;
    return exec_chore(series->bench->context->exec, &(Chore){check_alone, series}, error);
}

/* What neighbours leave in the temporary directory must not reach a later replay. */
static bool isolate_temporary_files(Executor *exec, GStrv *variables, GError **error)
{
    g_autofree char *directory = exec_report_path(exec, 0, "tmp");
    STRV_EACH (name, WORDS("TMPDIR", "TEST_TMPDIR"))
        if (!map_get(*variables, *name))
            map_set(variables, *name, directory);
    return exec_make_directory(exec, directory, error);
}

bool repeat_command(const Bench *bench, const Failure *test, const TestCommand *command,
                    const Repeats *repeats, const Observer *observer, GError **error)
{
    Executor *exec = bench->context->exec;
    const Conditions *conditions = &bench->context->task->recipe->conditions;
    bool accompanied = conditions->after || conditions->beside;
    if (accompanied && !command->neighbour)
        return fail(error, ERROR_UNANSWERED, "its runner cannot run neighbours; add --alone");
    g_auto(GStrv) variables = g_strdupv(bench->placement->variables);
    if (accompanied && !isolate_temporary_files(exec, &variables, error))
        return false;

    /* A shell is opened where the files still are. */
    bool tidies =
        repeats->leaves_nothing || (accompanied && !bench->context->task->overrides->visited);
    bool several_rounds = repeats->runs > repeats->copies;
    if (several_rounds)
        exec_comment(exec, "the next step is run up to %" G_GINT64_FORMAT " times", repeats->runs);
    g_autoptr(Litter) litter =
        litter_watch(exec, bench->build->tree, text_or(command->writes_in, command->directory),
                     repeats->runs > 1 || tidies, error);
    if (!litter)
        return false;

    Step like = {.label = "test",
                 .environment = bench->placement->environment,
                 .variables = variables,
                 .directory = command->directory,
                 .timeout = command->timeout,
                 .is_test = true};
    Company company = {
        bench, repeats, command->neighbour, command->neighbour_data, command->sign_of_running,
        like};
    if (!run_rounds(&(Series){bench, test, command, observer, company, litter}, repeats, error))
        return false;
    if (!tidies)
        return true;
    return litter_remove(litter, error);
}
