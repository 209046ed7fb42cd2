#include "runner/repeat.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "runner/scratch_files.h"

#include <math.h>
#include <utime.h>

#define TEMPORARY "tmp"
#define HEAD_START_SECONDS 0.1
#define GOLDEN_FRACTION 0.618034

/* In both scripts, $0 is a file that the test keeps locked while it lives. Unlike a process id,
 * that can be seen from another container. The test first waits for $1 seconds. */
#define TEST_SCRIPT "exec 9>\"$0\"; flock 9; sleep \"$1\"; shift; exec \"$@\""
#define NEIGHBOUR_SCRIPT "while \"$@\"; flock -n -s -E 9 \"$0\" true; [ $? = 9 ]; do :; done"

typedef struct {
    const Bench *bench;
    const GPtrArray *tests;
    const TestCommand *command;
    const Repeats *repeats;
    const Observer *observer;
    ScratchFiles *scratch;
    GPtrArray *wanted; /* The observer has use for more runs of these tests. */
    gint64 done;
    bool any_failed;
    bool counts_only_failures;
    bool side_by_side; /* `command` is an array, and each copy runs another of the tests. */

    bool neighbour_absent; /* Some neighbour could not run. */
    gint64 rounds_beside;  /* This many have had neighbours running at once. */
    double first_round_seconds;
} Repetition;

static void review_neighbour(Repetition *repetition, const StepOutput *output)
{
    if (!pattern_match(repetition->command->sign_of_running, output->text, NULL))
        repetition->neighbour_absent = true;
}

static GStrv neighbour_command(const Repetition *repetition, const char *name)
{
    const TestCommand *command = repetition->command;
    return command->neighbour(repetition->bench, repetition->tests->pdata[0], command->argv[0],
                              name);
}

/* A neighbour has the test's variables, directory and limit. */
static Step neighbour_step(const Step *test, char *const *argv)
{
    Step step = *test;
    step.label = "neighbour";
    step.doing = NULL;
    step.argv = argv;
    if (step.timeout <= 0)
        step.timeout = DEFAULT_TEST_SECONDS;
    return step;
}

static bool run_earlier_neighbours(Repetition *repetition, const Step *test, GError **error)
{
    STRV_EACH (name, repetition->repeats->after) {
        g_auto(GStrv) argv = neighbour_command(repetition, *name);
        Step step = neighbour_step(test, argv);
        g_autoptr(StepOutput) output = exec_run(repetition->bench->context->exec, &step, error);
        if (!output)
            return false;
        review_neighbour(repetition, output);
    }
    return true;
}

/* Each round starts the test at another point of its neighbours' runs. Multiples of this fraction
 * spread those points evenly, however many rounds there are. */
static char *delay_of_round(const Repetition *repetition)
{
    double phase = fmod((double)repetition->rounds_beside * GOLDEN_FRACTION, 1);
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(text, sizeof text, "%.3f",
                                    HEAD_START_SECONDS + phase * repetition->first_round_seconds));
}

/* Runs the steps at once, with the concurrent neighbours repeating until the first step has ended.
 * The steps' own outputs are the first in the array. */
static GPtrArray *run_beside_neighbours(Repetition *repetition, const Step *steps, guint count,
                                        GError **error)
{
    Executor *exec = repetition->bench->context->exec;
    if (!repetition->repeats->beside)
        return exec_run_together(exec, steps, count, error);

    g_autofree char *lock = exec_report_path(exec, 0, "lock");
    g_autofree char *delay = delay_of_round(repetition);
    g_auto(GStrv) delayed = g_strdupv(WORDS("sh", "-c", TEST_SCRIPT, lock, delay));
    strv_extend(&delayed, steps[0].argv);
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Step));
    g_array_append_vals(all, steps, count);
    Step *test = &g_array_index(all, Step, 0);
    test->argv = delayed;
    if (test->timeout > 0)
        test->timeout += ceil(repetition->first_round_seconds);

    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    STRV_EACH (name, repetition->repeats->beside) {
        g_auto(GStrv) once = neighbour_command(repetition, *name);
        GStrv looping = g_strdupv(WORDS("sh", "-c", NEIGHBOUR_SCRIPT, lock));
        strv_extend(&looping, once);
        g_ptr_array_add(lines, looping);
        Step step = neighbour_step(&steps[0], looping);
        g_array_append_val(all, step);
    }

    double started = clock_seconds();
    GPtrArray *outputs = exec_run_together(exec, &g_array_index(all, Step, 0), all->len, error);
    if (!repetition->rounds_beside++)
        repetition->first_round_seconds = clock_seconds() - started;
    for (guint i = count; outputs && i < outputs->len; i++)
        review_neighbour(repetition, outputs->pdata[i]);
    return outputs;
}

static const TestCommand *command_of_copy(const Repetition *repetition, guint copy)
{
    return &repetition->command[repetition->side_by_side ? copy : 0];
}

static GStrv command_line(const Repetition *repetition, const TestCommand *command,
                          const char *report_path)
{
    GStrv argv = bench_launch(repetition->bench, NULL);
    if (repetition->bench->placement->checks.valgrind)
        strv_extend(&argv, WORDS("valgrind", "--trace-children=yes"));
    strv_extend(&argv, command->argv);
    if (command->report_prefix)
        strv_addf(&argv, "%s%s", command->report_prefix, report_path);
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
    if (seen->outcome == OUTCOME_PASSED && repetition->neighbour_absent)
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
        repetition->side_by_side ||
        repetition->bench->context->task->overrides->mode.purpose == PURPOSE_SEARCH;
    Step steps[LIMIT_COPIES] = {0};
    for (guint i = 0; i < copies; i++) {
        g_auto(GStrv) variables = g_strdupv(repetition->bench->placement->variables);
        map_merge(&variables, command_of_copy(repetition, i)->variables);
        if (!add_temporary_directory(exec, keeps_copies_apart ? i : 0, &variables, error))
            return false;
        steps[i] = (Step){.label = "test",
                          .environment = repetition->bench->placement->environment,
                          .variables = variables,
                          .directory = repetition->command->directory,
                          .timeout = repetition->command->timeout,
                          .is_test = true,
                          .may_download = repetition->command->may_download,
                          .is_apart = repetition->side_by_side};
        g_ptr_array_add(lists, g_steal_pointer(&variables));
    }
    if (!run_earlier_neighbours(repetition, &steps[0], error))
        return false;

    g_auto(GStrv) reports = NULL;
    for (guint i = 0; i < copies; i++) {
        strv_take(&reports, exec_report_path(exec, i, "report"));
        GStrv argv = command_line(repetition, command_of_copy(repetition, i), reports[i]);
        g_ptr_array_add(lists, argv);
        steps[i].argv = argv;
    }
    if (!repetition->done)
        steps[0].doing = "testing";
    g_autoptr(GPtrArray) outputs = run_beside_neighbours(repetition, steps, copies, error);
    if (!outputs)
        return false;

    g_autoptr(GPtrArray) tests = g_ptr_array_copy(repetition->wanted, NULL, NULL);
    for (guint i = 0; i < copies; i++) {
        CommandRun run = {repetition->bench, outputs->pdata[i], reports[i],
                          repetition->command->observe_data};
        if (bench_rung(run.bench) >= RUNG_BINARY)
            notes_other_failures(run.bench->context->notes, run.output->text);
        ARRAY_EACH (Test, test, tests)
            if ((!repetition->side_by_side || test == tests->pdata[i]) &&
                !record(repetition, test, &run))
                g_ptr_array_remove(repetition->wanted, test);
    }
    repetition->done += copies;
    return true;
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

static bool run_rounds(Repetition *repetition, GError **error)
{
    const Repeats *repeats = repetition->repeats;
    const Context *context = repetition->bench->context;
    if (repeats->copies > 1 && context->task->overrides->mode.purpose == PURPOSE_SEARCH &&
        !exec_is_dry(context->exec) && !refuse_copies_that_write(repetition, error))
        return false;
    do {
        guint copies = (guint)MIN(repeats->copies, repeats->runs - repetition->done);
        if (!run_round(repetition, copies, error) || !clean_up(repetition, error))
            return false;
    } while (repetition->wanted->len && repetition->done < repeats->runs &&
             !repeats_out_of_time(repeats));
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

    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    g_ptr_array_extend(wanted, (GPtrArray *)tests, NULL, NULL);
    Repetition repetition = {bench, tests, command, repeats, observer, scratch, wanted};
    return run_rounds(&repetition, error);
}

bool repeat_command(const Bench *bench, const Test *test, const TestCommand *command,
                    const Repeats *repeats, const Observer *observer, GError **error)
{
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    g_ptr_array_add(tests, (Test *)test);
    return repeat_command_for_all(bench, tests, command, repeats, observer, error);
}

bool run_commands_once(const Bench *bench, const GPtrArray *tests, const TestCommand *commands,
                       guint count, const Observer *observer, bool *wrote, GError **error)
{
    Executor *exec = bench->context->exec;
    g_autoptr(ScratchFiles) scratch =
        scratch_files_watch(bench, text_or(commands->writes_in, commands->directory), error);
    g_autofree char *temporary = exec_path(exec, TEMPORARY "/0");
    if (!scratch || !exec_make_directory(exec, temporary, error))
        return false;
    /* A file that comes and goes within one tick of the clock must still change the time. */
    utime(temporary, &(struct utimbuf){0});

    g_autoptr(GPtrArray) wanted = g_ptr_array_copy((GPtrArray *)tests, NULL, NULL);
    Repetition repetition = {bench,    tests,   commands, RUN_ONCE,
                             observer, scratch, wanted,   .side_by_side = count > 1};
    if (!run_round(&repetition, count, error))
        return false;
    /* The tests of a joined command have one temporary directory. */
    *wrote = scratch_files_shows_writes(scratch) || (commands->join && tree_modified(temporary));
    return clean_up(&repetition, error);
}
