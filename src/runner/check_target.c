#include "runner/check_target.h"

#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "failure/test_name.h"
#include "output/reading.h"
#include "placement/substitute.h"
#include "runner/lit_suite.h"
#include "runner/repeat.h"
#include "toolchain/ninja.h"
#include "toolchain/targets.h"

#define TEST_RUNNER "^(?:ctest|(?:llvm-)?lit(?:\\.py)?)$"

/* Whether the command does what a replay of the test does too: it starts a runner, or a program
 * with nothing of the target's own. */
static bool only_starts_tests(const ShellCommand *command, const Test *test)
{
    char *const *words = command->words;
    if (pattern_match("^python[\\d.]*$", text_basename(*words), NULL) && words[1])
        words++;
    const char *program = text_basename(*words);
    if (command->assignments || command->reads_input)
        return false;
    if (text_equal(program, "ctest"))
        return !pattern_match_any("^(?:-[CTS]|--(?:repeat|preset|build-config|test-action))",
                                  words);
    return pattern_match(TEST_RUNNER, program, NULL) ||
           (text_equal(program, test->program) && !words[1]);
}

static bool is_idle(const ShellCommand *command)
{
    char *const *words = command->words;
    if (text_equal(text_basename(*words), "cmake") && text_equal(words[1], "-E") && words[2])
        words += 2;
    return !command->outputs &&
           pattern_match("^(?:cd|:|true|echo\\w*|cmake_echo_color)$", *words, NULL);
}

static bool does_more(char *const *scripts, const Test *test)
{
    STRV_EACH (script, scripts) {
        g_autoptr(GPtrArray) commands = shell_parse(*script);
        if (pattern_match("\\bexport ", *script, NULL))
            return true;
        ARRAY_EACH (ShellCommand, command, commands)
            if (!is_idle(command) && !only_starts_tests(command, test))
                return true;
    }
    return false;
}

static bool is_same_test(const Test *test, const char *name, const char *test_case)
{
    if (!test->test_case || !test_case)
        return text_equal(test->name, name);
    return case_counterpart(test->test_case, WORDS(test_case)) != NULL;
}

/* With several devices, a case has a namesake on each. */
static bool is_on_other_device(const Bench *bench, const Test *test, const char *test_case)
{
    const Device *own = &bench->placement->device;
    return test_case && own->platform && test->device.platform &&
           !device_is_named_in(own, test_case);
}

const Failure *check_target_find_failure(const Bench *bench, const GPtrArray *failures,
                                         const Test *test)
{
    ARRAY_EACH (Failure, failure, failures) {
        bool same_program = !failure->what.program || !test->program ||
                            text_equal(failure->what.program, test->program);
        if (same_program && is_same_test(test, failure->what.name, failure->what.test_case) &&
            !is_on_other_device(bench, test, failure->what.test_case))
            return failure;
    }
    return NULL;
}

static bool names_a_pass(const Bench *bench, const Reading *reading, const Test *test)
{
    /* A test that holds cases passes even if it skips them. */
    if (bench_expected(bench, test)->cases)
        return false;
    return strv_has(reading->passed, test->name) ||
           (test->test_case && case_counterpart(test->test_case, reading->passed));
}

/* lit and ctest go on after a failure, and a target stops at its first command that fails. */
static bool ran_all_tests(const CommandRun *run, const Reading *reading)
{
    ARRAY_EACH (Failure, failure, reading->failures)
        if (test_runner(&failure->what) == RUNNER_CTEST || test_id(failure->what.name).under_lit)
            return !run->output->timed_out;
    return run->output->status == 0;
}

/* A test is taken as absent when the target ran to its end without naming it. */
static Observation *observe(const Test *test, const CommandRun *run)
{
    const StepOutput *output = run->output;
    g_autofree char *text = pattern_replace("(?m)^FAILED: .*\\n", output->text, "");
    g_autoptr(Reading) reading = reading_of_output(text);
    const Failure *failure = check_target_find_failure(run->bench, reading->failures, test);
    bool was_cut_off = output->timed_out && failure &&
                       failure == reading->failures->pdata[reading->failures->len - 1];
    if (was_cut_off && !failure->fault.signature)
        return observation_timed_out(bench_whole_run_limit(run->bench, test), text);
    if (failure)
        return observation_failed(failure_copy(failure), text);
    if (names_a_pass(run->bench, reading, test))
        return observation_new(OUTCOME_PASSED, NULL);
    if (ran_all_tests(run, reading))
        return observation_not_found(text, "its check target does not name it");
    g_autofree char *complaint = step_complaint(output);
    return observation_not_run(text, "CI's target %s stopped before it: %s", test->ci_run.target,
                               complaint);
}

/* The runner is asked about a test that the target did not name. Only a pass means anything then,
 * and it stands for all the target's runs. */
typedef struct {
    const Observer *next;
    GHashTable *silent_runs; /* a count for each test */
} Silence;

static bool hold_back_silent(const Test *test, Observation *seen, void *data)
{
    const Silence *silence = data;
    if (!seen->absent)
        return silence->next->record(test, seen, silence->next->data);
    observation_free(seen);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(silence->silent_runs, test));
    g_hash_table_insert(silence->silent_runs, (gpointer)test, GUINT_TO_POINTER(count + 1));
    return true;
}

static bool confirm_silent(const Test *test, Observation *seen, void *data)
{
    const Silence *silence = data;
    const Observer *next = silence->next;
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(silence->silent_runs, test));
    if (seen->outcome == OUTCOME_FAILED) {
        g_autoptr(Observation) failed = seen;
        seen = observation_not_run(failed->output, "its check target neither failed it nor named "
                                                   "it as passing, and by itself it fails");
    }
    bool is_plain_pass = seen->outcome == OUTCOME_PASSED && !seen->doubt;
    next->record(test, seen, next->data);
    for (guint i = 1; is_plain_pass && i < count; i++)
        next->record(test, observation_new(OUTCOME_PASSED, NULL), next->data);
    return false;
}

/* These make lit and ctest show each failure and name each pass. */
static GStrv variables_of_target(const Bench *bench)
{
    const Recipe *recipe = bench->context->task->recipe;
    g_auto(GStrv) environment = g_strdupv(bench->placement->environment);
    g_auto(GStrv) of_job =
        substitute_variables(bench->build, recipe->job_environment, &environment);
    GStrv variables = bench_substitute(bench, of_job);
    STRV_EACH (entry, environment)
        if (!strv_has(bench->placement->environment, *entry))
            map_merge(&variables, WORDS(*entry));
    map_merge(&variables, bench->placement->variables);

    g_auto(GStrv) options = g_strdupv(WORDS("-v", "--show-pass"));
    g_auto(GStrv) params = bench_substitute(bench, recipe->lit);
    lit_add_params(params, &options);
    g_autofree char *joined = shell_join(options);
    map_set(&variables, "LIT_OPTS", joined);
    map_set(&variables, "CTEST_OUTPUT_ON_FAILURE", "1");
    return variables;
}

static bool run_target(const RunnerMethods *runner, const Bench *bench, const GPtrArray *tests,
                       const Repeats *repeats, const Observer *observer, GError **error)
{
    const Test *first = tests->pdata[0];
    const BuildTree *tree = bench->build->tree;
    g_auto(GStrv) argv =
        ninja_command(bench->context->task, tree, WORDS("-k0", first->ci_run.target));
    g_auto(GStrv) variables = variables_of_target(bench);
    TestCommand command = {.argv = argv,
                           .directory = tree->directory,
                           .variables = variables,
                           .timeout = (double)bench_whole_run_limit(bench, first),
                           .runs_others = true,
                           .observe = observe};
    g_autoptr(GHashTable) silent_runs = g_hash_table_new(NULL, NULL);
    Silence silence = {observer, silent_runs};
    if (!repeat_command_for_all(bench, tests, &command, repeats,
                                &(Observer){hold_back_silent, .data = &silence}, error))
        return false;

    g_autoptr(GPtrArray) silent = g_ptr_array_new();
    ARRAY_EACH (Test, test, tests)
        if (g_hash_table_contains(silent_runs, test))
            g_ptr_array_add(silent, test);
    if (silent->len &&
        !runner->run(bench, silent, RUN_ONCE, &(Observer){confirm_silent, .data = &silence}, error))
        return false;
    return bench_visit_command(bench, observer, tree->directory, argv, error);
}

/* Whether the tests' check target runs tests at this commit. One that does more is a doubt. */
static bool inspect_target(const Bench *bench, const GPtrArray *tests)
{
    const char *target = ((const Test *)tests->pdata[0])->ci_run.target;
    const Graph *graph = build_tree_graph(bench->build->tree, NULL);
    g_auto(GStrv) steps = graph ? targets_test_steps(graph, target, WORDS(target)) : NULL;
    if (!steps || bench_rung(bench) == RUNG_TARGET)
        return steps != NULL;
    g_auto(GStrv) scripts = graph_commands(graph, steps);
    ARRAY_EACH (Test, test, tests) {
        bench_offer_rung(bench, test, RUNG_TARGET);
        if (does_more(scripts, test))
            notes_doubt(bench->context->notes, test,
                        "CI's target %s has commands or variables of its own, which only --rung "
                        "target replays",
                        target);
    }
    return true;
}

static bool run_group(const RunnerMethods *runner, const Bench *bench, const GPtrArray *tests,
                      const Repeats *repeats, const Observer *observer, GError **error)
{
    const Test *first = tests->pdata[0];
    bool has_target = first->ci_run.target && bench->build->tree && !bench->suite->standalone;
    bool is_asked_for = bench_rung(bench) == RUNG_TARGET;

    /* The profile says how a toolchain's suites run, and its graph takes long to read. */
    bool runs_tests = has_target;
    if (has_target && (is_asked_for || !task_builds_toolchain(bench->context->task)))
        runs_tests = exec_is_dry(bench->context->exec) || inspect_target(bench, tests);
    else if (has_target)
        ARRAY_EACH (Test, test, tests)
            bench_offer_rung(bench, test, RUNG_TARGET);

    if (is_asked_for && runs_tests)
        return run_target(runner, bench, tests, repeats, observer, error);
    return runner->run(bench, tests, repeats, observer, error);
}

static bool have_one_target(const Test *a, const Test *b)
{
    return text_equal(a->ci_run.target, b->ci_run.target);
}

bool check_target_run(const RunnerMethods *runner, const Bench *bench, const GPtrArray *tests,
                      const Repeats *repeats, const Observer *observer, GError **error)
{
    g_autoptr(GPtrArray) groups = tests_group(tests, have_one_target);
    ARRAY_EACH (GPtrArray, group, groups)
        if (!run_group(runner, bench, group, repeats, observer, error))
            return false;
    return true;
}
