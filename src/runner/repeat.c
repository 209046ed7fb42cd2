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
    gint64 done;
    bool wanted; /* The observer has use for more runs. */
} Series;

static GStrv command_line(const Series *series, const char *report_path)
{
    GStrv argv = NULL;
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
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) reports = NULL;
    Step steps[LIMIT_COPIES];
    for (guint i = 0; i < copies; i++) {
        strv_take(&reports, exec_report_path(exec, i, "report"));
        g_ptr_array_add(lines, command_line(series, reports[i]));
        steps[i] = (Step){.label = "test",
                          .argv = lines->pdata[i],
                          .environment = series->bench->placement->environment,
                          .variables = series->bench->placement->variables,
                          .directory = series->command->directory,
                          .timeout = series->command->timeout};
    }
    if (!series->done)
        steps[0].doing = "testing";

    g_autoptr(GPtrArray) outputs = exec_run_together(exec, steps, copies, error);
    if (!outputs)
        return false;
    for (guint i = 0; i < copies; i++) {
        Observation *seen = observe(series, outputs->pdata[i], reports[i]);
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

bool repeat_command(const Bench *bench, const Failure *test, const TestCommand *command,
                    const Repeats *repeats, const Observer *observer, GError **error)
{
    Executor *exec = bench->context->exec;
    bool several_rounds = repeats->runs > repeats->copies;
    if (several_rounds)
        exec_comment(exec, "the next step is run up to %" G_GINT64_FORMAT " times", repeats->runs);
    g_autoptr(Litter) litter =
        litter_watch(exec, bench->build->tree, text_or(command->writes_in, command->directory),
                     several_rounds, error);
    if (!litter)
        return false;

    Series series = {bench, test, command, observer};
    for (;;) {
        guint copies = (guint)MIN(repeats->copies, repeats->runs - series.done);
        if (!run_round(&series, copies, error))
            return false;
        if (!goes_on(&series, repeats))
            return true;
        if (!litter_remove(litter, error))
            return false;
    }
}
