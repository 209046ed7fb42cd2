#include "runner/repeat.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "runner/scratch_files.h"

#define TEMPORARY "tmp"

typedef struct {
    const Bench *bench;
    const TestCommand *command;
    const Observer *observer;
    Neighbours neighbours;
    ScratchFiles *scratch;
    gint64 done;
    bool any_failed;
    bool counts_only_failures;
    GPtrArray *wanted; /* The observer has use for more runs of these tests. */
} Repetition;

static GStrv command_line(const Repetition *repetition, const char *report_path)
{
    GStrv argv = bench_launch(repetition->bench, NULL);
    if (repetition->bench->placement->checks.valgrind)
        strv_extend(&argv, WORDS("valgrind", "--trace-children=yes"));
    strv_extend(&argv, repetition->command->argv);
    if (repetition->command->report_prefix)
        strv_addf(&argv, "%s%s", repetition->command->report_prefix, report_path);
    return argv;
}

/* Returns whether the observer has use for more runs of the test. */
static bool record(Repetition *repetition, const Test *test, const CommandRun *run)
{
    const TestCommand *command = repetition->command;
    Observation *seen = NULL;
    if (run->output->timed_out && !command->runs_others)
        seen = observation_timed_out((gint64)command->timeout, run->output->text);
    else
        seen = command->observe(test, run);
    if (seen->outcome == OUTCOME_PASSED && repetition->neighbours.any_absent)
        bench_doubt_neighbours(repetition->bench, test);
    repetition->any_failed |= seen->outcome == OUTCOME_FAILED;
    if (!repetition->counts_only_failures || seen->outcome == OUTCOME_FAILED)
        return repetition->observer->record(test, seen, repetition->observer->data);
    observation_free(seen);
    return true;
}

/* What a test leaves in the temporary directory must not reach a later run, nor in a search for
 * conditions another copy. */
static bool add_temporary_directory(Executor *exec, guint copy, GStrv *variables, GError **error)
{
    g_autofree char *name_of_copy = g_strdup_printf(TEMPORARY "/%u", copy);
    g_autofree char *directory = exec_path(exec, name_of_copy);
    STRV_EACH (name, WORDS("TMPDIR", "TEST_TMPDIR"))
        if (!map_get(*variables, *name))
            map_set(variables, *name, directory);
    return exec_make_directory(exec, directory, error);
}

static bool clean_up(const Repetition *repetition, GError **error)
{
    const Context *context = repetition->bench->context;
    g_autofree char *temporary = exec_path(context->exec, TEMPORARY);
    if (!overrides_are_for_visit(context->task->overrides) &&
        !exec_remove(context->exec, temporary, error))
        return false;
    return scratch_files_remove(repetition->scratch, error);
}

/* Runs this many copies at once. The neighbours share the first one's variables. */
static bool run_round(Repetition *repetition, guint copies, GError **error)
{
    Executor *exec = repetition->bench->context->exec;
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    bool keeps_copies_apart =
        repetition->bench->context->task->overrides->mode.purpose == PURPOSE_SEARCH;
    Step steps[LIMIT_COPIES];
    for (guint i = 0; i < copies; i++) {
        g_auto(GStrv) variables = g_strdupv(repetition->bench->placement->variables);
        map_merge(&variables, repetition->command->variables);
        if (!add_temporary_directory(exec, keeps_copies_apart ? i : 0, &variables, error))
            return false;
        steps[i] = repetition->neighbours.like;
        steps[i].variables = variables;
        g_ptr_array_add(lists, g_steal_pointer(&variables));
    }
    repetition->neighbours.like.variables = lists->pdata[0];
    if (!neighbours_run_before(&repetition->neighbours, error))
        return false;

    g_auto(GStrv) reports = NULL;
    for (guint i = 0; i < copies; i++) {
        strv_take(&reports, exec_report_path(exec, i, "report"));
        GStrv argv = command_line(repetition, reports[i]);
        g_ptr_array_add(lists, argv);
        steps[i].argv = argv;
    }
    if (!repetition->done)
        steps[0].doing = "testing";
    g_autoptr(GPtrArray) outputs =
        neighbours_run_with(&repetition->neighbours, steps, copies, error);
    if (!outputs)
        return false;

    g_autoptr(GPtrArray) tests = g_ptr_array_copy(repetition->wanted, NULL, NULL);
    for (guint i = 0; i < copies; i++) {
        CommandRun run = {repetition->bench, outputs->pdata[i], reports[i],
                          repetition->command->observe_data};
        if (bench_rung(run.bench) >= RUNG_BINARY)
            notes_other_failures(run.bench->context->notes, run.output->text);
        ARRAY_EACH (Test, test, tests)
            if (!record(repetition, test, &run))
                g_ptr_array_remove(repetition->wanted, test);
    }
    repetition->done += copies;
    return true;
}

static bool goes_on(const Repetition *repetition, const Repeats *repeats)
{
    return repetition->wanted->len && repetition->done < repeats->runs &&
           !repeats_out_of_time(repeats);
}

/* Copies share a directory, so one may remove the file that would have made another fail. Their
 * passes stand only if the test passes by itself too. */
static bool check_alone(Repetition *repetition, GError **error)
{
    repetition->counts_only_failures = true;
    return run_round(repetition, 1, error) && clean_up(repetition, error);
}

/* CI runs one copy of a test, so what copies do to each other's files is no cause of its failure.
 */
static bool refuse_copies_that_write(const Repetition *repetition, GError **error)
{
    Repetition trial = *repetition;
    g_autoptr(GPtrArray) wanted = g_ptr_array_copy(trial.wanted, NULL, NULL);
    trial.wanted = wanted;
    trial.observer = &(Observer){observer_ignore};
    if (!run_round(&trial, 1, error))
        return false;
    bool writes = scratch_files_shows_writes(trial.scratch);
    if (!clean_up(&trial, error))
        return false;
    if (writes)
        return fail(error, ERROR_UNANSWERED, COPIES_SHARE_FILES);
    return true;
}

static bool run_rounds(Repetition *repetition, const Repeats *repeats, GError **error)
{
    const Context *context = repetition->bench->context;
    if (repeats->copies > 1 && context->task->overrides->mode.purpose == PURPOSE_SEARCH &&
        !exec_is_dry(context->exec) && !refuse_copies_that_write(repetition, error))
        return false;
    do {
        guint copies = (guint)MIN(repeats->copies, repeats->runs - repetition->done);
        if (!run_round(repetition, copies, error) || !clean_up(repetition, error))
            return false;
    } while (goes_on(repetition, repeats));
    if (repeats->copies == 1 || repetition->any_failed || !repetition->wanted->len)
        return true;
    return exec_is_dry(context->exec) || check_alone(repetition, error);
}

bool repeat_command_for_all(const Bench *bench, const GPtrArray *tests, const TestCommand *command,
                            const Repeats *repeats, const Observer *observer, GError **error)
{
    const Conditions *conditions = &bench->context->task->recipe->conditions;
    if ((conditions->after || conditions->beside) && !command->neighbour)
        return fail(error, ERROR_UNANSWERED, "its runner cannot run neighbours; add --alone");
    if (repeats->runs > repeats->copies)
        exec_comment(bench->context->exec, "the next step is run up to %" G_GINT64_FORMAT " times",
                     repeats->runs);
    g_autoptr(ScratchFiles) scratch =
        scratch_files_watch(bench, text_or(command->writes_in, command->directory), error);
    if (!scratch)
        return false;

    Step like = {.label = "test",
                 .environment = bench->placement->environment,
                 .directory = command->directory,
                 .timeout = command->timeout,
                 .is_test = true};
    Neighbours neighbours = {
        bench, repeats, command->neighbour, command->neighbour_data, command->sign_of_running,
        like};
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_extend(wanted, (GPtrArray *)tests, NULL, NULL);
    Repetition repetition = {bench, command, observer, neighbours, scratch, .wanted = wanted};
    return run_rounds(&repetition, repeats, error);
}

bool repeat_command(const Bench *bench, const Test *test, const TestCommand *command,
                    const Repeats *repeats, const Observer *observer, GError **error)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_ptr_array_add(tests, (Test *)test);
    return repeat_command_for_all(bench, tests, command, repeats, observer, error);
}
