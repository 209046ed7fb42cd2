/* This runner starts lit once for all the tests of each suite. */
#include "base/pattern.h"
#include "base/text.h"
#include "placement/substitute.h"
#include "recipe/families.h"
#include "runner/gtest_report.h"
#include "runner/lit_command.h"
#include "runner/lit_neighbours.h"
#include "runner/lit_results.h"
#include "runner/scratch_files.h"
#include "runner/sycl_devices.h"
#include "runner/sycl_split.h"

/* Upstream's configuration compiles several probes before any test starts. */
#define STARTUP_SECONDS 120

/* An invocation is one start of lit, with what has been read of its results. */
typedef struct {
    const Bench *bench;
    const LitSuite *suite;
    const Split *split;
    const GPtrArray *tests;
    const Observer *observer;
    GHashTable *reported; /* These tests have a result, */
    GHashTable *failed;   /* and these a failing one. */
    GHashTable *unproven; /* These wrap a googletest case that no report shows passing. */
    char *results;        /* The start that is under way writes this file, */
    long results_read;    /* of which so many bytes have been read. */
    GStrv commands;       /* the RUN lines of the first run */
    gint64 failures;
    bool accompanied;
} Invocation;

static void invocation_clear(Invocation *invocation)
{
    g_hash_table_unref(invocation->reported);
    g_hash_table_unref(invocation->failed);
    g_hash_table_unref(invocation->unproven);
    g_free(invocation->results);
    g_strfreev(invocation->commands);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Invocation, invocation_clear)

static void record(const Invocation *invocation, const Test *test, Observation *seen)
{
    sycl_split_review(invocation->split, test, bench_expected(invocation->bench, test), seen);
    sycl_devices_review(invocation->bench, seen);
    if (seen->outcome == OUTCOME_PASSED && g_hash_table_contains(invocation->unproven, test))
        text_set_if_unknown(&seen->doubt,
                            "googletest's report does not show the case that failed in CI passing");
    invocation->observer->record(test, seen, invocation->observer->data);
}

/* A recipe may expect several failures of one test, so each of them gets the result. */
static void take_result(const LitResult *result, void *data)
{
    Invocation *invocation = data;
    ARRAY_EACH (Test, test, invocation->tests) {
        if (!text_equal(result->name, test->name) &&
            !text_equal(test_id(result->name).path, test->name))
            continue;
        if (!invocation->commands)
            invocation->commands = lit_result_run_lines(result);
        Observation *seen = lit_result_observe(result);
        g_hash_table_add(invocation->reported, test);
        invocation->failures += seen->outcome == OUTCOME_FAILED;
        if (seen->outcome == OUTCOME_FAILED)
            g_hash_table_add(invocation->failed, test);
        record(invocation, test, seen);
    }
}

static void take_new_results(void *data)
{
    Invocation *invocation = data;
    lit_results_follow(invocation->results, &invocation->results_read, take_result, invocation);
}

static bool lit_found_no_test(const StepOutput *output)
{
    if (output->status < 0)
        return false;
    return output->status == 0 || text_has(output->text, "contained no tests") ||
           text_has(output->text, "did not discover");
}

/* Returns what lit's own end says of a test, or NULL if the results have said it all. */
static Observation *observe_end(const Invocation *invocation, const Test *test,
                                const StepOutput *output, const Repeats *repeats, gint64 limit)
{
    bool is_reported = g_hash_table_contains(invocation->reported, test);
    if (output->timed_out && invocation->accompanied)
        return observation_not_run(output->text, "it or one of its neighbours hung");
    if (output->timed_out && invocation->tests->len == 1)
        return observation_timed_out(limit, output->text);
    bool is_settled =
        g_hash_table_contains(invocation->failed, test) || (is_reported && repeats->runs == 1);
    if (output->timed_out && !is_settled)
        return observation_not_run(output->text,
                                   "one of the tests hung; run them one at a time with --test");
    if (is_reported)
        return NULL;
    /* The other tests' failures explain lit's status, if they ran. */
    if (lit_found_no_test(output) || (output->status == 1 && g_hash_table_size(invocation->failed)))
        return observation_not_found(output->text, "lit has no such test at this commit");
    g_autofree char *complaint = step_complaint(output);
    return observation_not_run(output->text, "lit stopped before it: %s", complaint);
}

static char *directory_of(const LitSuite *suite, const Test *test)
{
    g_autofree char *path = path_join(suite->directory, test_id(test->name).path);
    return g_path_get_dirname(path);
}

/* What an earlier run built must not stand in for a command that no longer builds it. */
static bool remove_earlier_outputs(Executor *exec, const LitSuite *suite, const GPtrArray *tests,
                                   GError **error)
{
    ARRAY_EACH (Test, test, tests) {
        g_autofree char *directory = directory_of(suite, test);
        g_autofree char *outputs = path_join(directory, "Output");
        if (!exec_remove(exec, outputs, error))
            return false;
    }
    return true;
}

/* lit shortens the output of a pass, so a binary inside a test is asked for its own report. */
static void ask_for_case_reports(const GPtrArray *tests, const char *directory, GStrv *variables)
{
    g_autofree char *destination = g_strconcat("json:", directory, NULL);
    ARRAY_EACH (Test, test, tests)
        if (test->test_case)
            map_set(variables, "GTEST_OUTPUT", destination);
}

static void read_case_reports(const Invocation *invocation, const char *directory)
{
    g_auto(GStrv) reports = directory_glob(directory, "*.json");
    ARRAY_EACH (Test, test, invocation->tests)
        if (test->test_case && !gtest_report_shows_pass(reports, test->test_case))
            g_hash_table_add(invocation->unproven, test);
}

static StepOutput *start_lit(Invocation *invocation, const LitCommand *command,
                             const Repeats *repeats, char *const *variables, GError **error)
{
    const Context *context = invocation->bench->context;
    g_auto(GStrv) environment = g_strdupv(invocation->suite->environment);
    g_auto(GStrv) of_job = substitute_variables(
        invocation->bench->build, context->task->recipe->job_environment, &environment);
    g_auto(GStrv) around_lit = bench_substitute(invocation->bench, of_job);
    map_merge(&around_lit, variables);
    /* Where neither the user nor CI set a limit, this is the only one. */
    double all_runs = (double)command->limit * (double)repeats->runs * invocation->tests->len *
                      (1 + repeats_neighbours(repeats));
    if (bench_rung(invocation->bench) == RUNG_TARGET)
        all_runs = (double)bench_whole_run_limit(invocation->bench, invocation->tests->pdata[0]);
    g_auto(GStrv) argv = bench_launch(invocation->bench, command->argv);
    g_auto(GStrv) by_hand = bench_launch(invocation->bench, command->by_hand);
    Step step = {.label = "test",
                 .doing = "testing",
                 .argv = argv,
                 .by_hand = by_hand,
                 .environment = environment,
                 .variables = around_lit,
                 .directory = invocation->suite->directory,
                 .timeout = all_runs + STARTUP_SECONDS,
                 .is_test = true,
                 .data = invocation};
    /* A case's pass is judged by all of its binary's reports, so it waits for the end. */
    if (!map_get(variables, "GTEST_OUTPUT"))
        step.watch = take_new_results;
    return exec_run(context->exec, &step, error);
}

static bool visit(const Invocation *invocation, GError **error)
{
    const LitSuite *suite = invocation->suite;
    g_autofree char *directory = directory_of(suite, invocation->tests->pdata[0]);
    if (!file_exists(directory))
        text_set(&directory, suite->directory);
    return bench_visit(invocation->bench, &invocation->split->visitor, suite->environment,
                       directory, invocation->commands, error);
}

static bool invoke(Invocation *invocation, const Repeats *repeats, GError **error)
{
    const Bench *bench = invocation->bench;
    text_take(&invocation->results, exec_report_path(bench->context->exec, 0, "results.json"));
    invocation->results_read = 0;
    g_autofree char *case_reports = exec_report_path(bench->context->exec, 0, "cases/");
    g_auto(GStrv) variables = g_strdupv(bench->placement->variables);
    ask_for_case_reports(invocation->tests, case_reports, &variables);

    g_auto(LitCommand) command = {0};
    if (!lit_command_make(bench, invocation->suite, invocation->tests, repeats, variables,
                          invocation->results, &command, error))
        return false;
    g_autoptr(StepOutput) output = start_lit(invocation, &command, repeats, variables, error);
    if (!output)
        return false;

    read_case_reports(invocation, case_reports);
    if (bench_rung(bench) == RUNG_TARGET)
        notes_other_failures(bench->context->notes, output->text);
    invocation->accompanied = repeats_neighbours(repeats) || bench_rung(bench) == RUNG_TARGET;
    if (!lit_neighbours_review(bench->context->notes, repeats, invocation->results))
        bench_doubt_neighbours(bench, NULL);
    take_new_results(invocation);
    ARRAY_EACH (Test, test, invocation->tests) {
        Observation *seen = observe_end(invocation, test, output, repeats, command.limit);
        if (seen)
            record(invocation, test, seen);
    }
    return visit(invocation, error);
}

static bool invoke_for_tests(Invocation *invocation, const Repeats *repeats, GError **error)
{
    g_auto(GStrv) directories = NULL;
    ARRAY_EACH (Test, test, invocation->tests) {
        strv_take(&directories, directory_of(invocation->suite, test));
        /* A run-only pass has binaries only for the tests that were asked for. */
        if (!text_equal(map_get(invocation->suite->params, TEST_MODE), RUN_ONLY))
            bench_offer_rung(invocation->bench, test, RUNG_TARGET);
    }
    g_autoptr(ScratchFiles) scratch =
        scratch_files_watch_lit(invocation->bench, directories, error);
    return scratch && invoke(invocation, repeats, error) && scratch_files_remove(scratch, error);
}

/* lit starts with the tests that failed last time, which CI's fresh tree had no record of. */
static bool invoke_for_suite(Invocation *invocation, const Repeats *repeats, GError **error)
{
    const char *directory = invocation->suite->directory;
    g_autofree char *times = path_join(directory, ".lit_test_times.txt");
    if (!exec_remove(invocation->bench->context->exec, times, error))
        return false;
    g_autoptr(ScratchFiles) scratch = scratch_files_watch(invocation->bench, directory, error);
    if (!scratch)
        return false;
    for (gint64 run = 0; run < repeats->runs; run++) {
        if (!invoke(invocation, RUN_ONCE, error) || !scratch_files_remove(scratch, error))
            return false;
        if (repeats_out_of_time(repeats) ||
            (repeats->enough && invocation->failures >= repeats->enough))
            break;
    }
    return true;
}

static bool prepare_neighbours(const Bench *bench, const LitSuite *suite, const Repeats *repeats,
                               GError **error)
{
    g_autoptr(GPtrArray) neighbours = lit_neighbours_as_tests(repeats);
    if (!neighbours->len)
        return true;
    if (!remove_earlier_outputs(bench->context->exec, suite, neighbours, error))
        return false;
    g_auto(Split) split = {0};
    return sycl_split_build(bench, suite, neighbours, &(Observer){observer_ignore}, &split, error);
}

static char *suite_name_of(const Test *test)
{
    TestId id = test_id(test->name);
    return id.under_lit ? test_id_suite(id) : g_strdup(id.name);
}

static bool share_a_suite(const Test *a, const Test *b)
{
    g_autofree char *of_a = suite_name_of(a);
    g_autofree char *of_b = suite_name_of(b);
    return text_equal(of_a, of_b);
}

static bool run_suite(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                      const Observer *observer, GError **error)
{
    g_autofree char *name = suite_name_of(tests->pdata[0]);
    g_autoptr(LitSuite) suite = lit_suite_open(bench, name, error);
    if (!suite)
        return false;
    if (!remove_earlier_outputs(bench->context->exec, suite, tests, error))
        return false;
    if (!prepare_neighbours(bench, suite, repeats, error))
        return false;
    g_auto(Split) split = {0};
    if (!sycl_split_build(bench, suite, tests, observer, &split, error))
        return false;
    if (!split.ready->len)
        return true;

    g_auto(Invocation) invocation = {.bench = bench,
                                     .suite = suite,
                                     .split = &split,
                                     .tests = split.ready,
                                     .observer = observer,
                                     .reported = g_hash_table_new(NULL, NULL),
                                     .failed = g_hash_table_new(NULL, NULL),
                                     .unproven = g_hash_table_new(NULL, NULL)};
    if (bench_rung(bench) == RUNG_TARGET)
        return invoke_for_suite(&invocation, repeats, error);
    return invoke_for_tests(&invocation, repeats, error);
}

static bool run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error)
{
    g_autoptr(GPtrArray) groups = tests_group(tests, share_a_suite);
    ARRAY_EACH (GPtrArray, group, groups)
        if (!run_suite(bench, group, repeats, observer, error))
            return false;
    return true;
}

static bool may_have(G_GNUC_UNUSED Executor *exec, const BuildTree *tree, const Test *test)
{
    /* A suite of googletest binaries names a test PROGRAM/./SUITE/CASE, which is no file. */
    const char *file = text_basename(test_id(test->name).path);
    if (!strchr(file, '.'))
        return true;
    g_auto(GStrv) written = directory_find(tree->sources, file);
    g_auto(GStrv) generated = directory_find(tree->directory, file);
    return strv_count(written) || strv_count(generated);
}

static GStrv list_beside(const Bench *bench, const Test *test)
{
    g_autofree char *name = suite_name_of(test);
    g_autoptr(LitSuite) suite = lit_suite_open(bench, name, NULL);
    if (!suite)
        return NULL;
    g_auto(GStrv) argv = g_strdupv(suite->python);
    strv_extend(&argv, WORDS(suite->lit, "--show-tests"));
    lit_add_params(suite->params, &argv);
    strv_take(&argv, directory_of(suite, test));
    Step step = {.argv = argv,
                 .environment = suite->environment,
                 .variables = bench->placement->variables,
                 .directory = suite->directory};
    g_autofree char *listing = exec_query(bench->context->exec, &step);

    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    Match match;
    for (const char *rest = listing; pattern_match("\\n  (\\S.* :: .+)", rest, &match);
         rest = match_rest(&match)) {
        g_autofree char *listed = match_group(&match, 1);
        g_strv_builder_add(names, listed);
    }
    return g_strv_builder_end(names);
}

const RunnerMethods lit_runner = {RUNNER_LIT, NULL, run, .may_have = may_have,
                                  .list_beside = list_beside};
