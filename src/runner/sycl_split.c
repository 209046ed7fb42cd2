#include "runner/sycl_split.h"

#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "recipe/families.h"
#include "runner/ci_binaries.h"
#include "runner/lit_command.h"
#include "runner/lit_extras.h"
#include "runner/lit_results.h"
#include "runner/sycl_targets.h"

typedef struct {
    const Bench *bench;
    const LitSuite *suite;
    const Observer *observer;
    Split *split;
    GPtrArray *unbuilt; /* These tests have no binaries yet. */
} BuildOnlyPass;

void sycl_split_clear(Split *split)
{
    g_clear_pointer(&split->ready, g_ptr_array_unref);
    g_clear_pointer(&split->build_errors, g_hash_table_unref);
    g_clear_pointer(&split->started, g_strfreev);
    g_clear_pointer(&split->lines, g_strfreev);
    g_clear_pointer(&split->failure, failure_free);
}

/* CI's job had parameters of its own, but those that the user changed are meant for both passes. */
static GStrv build_params(const Bench *bench, const LitSuite *suite)
{
    const Task *task = bench->context->task;
    GStrv params = g_strdupv(suite->params);
    STRV_EACH (param, task->ci->lit) {
        g_autofree char *name = entry_name(*param);
        if (task->recipe->test_build.lit)
            map_unset(&params, name);
    }
    map_merge(&params, task->recipe->test_build.lit);
    STRV_EACH (param, task->ci->lit) {
        g_autofree char *name = entry_name(*param);
        if (!map_get(task->recipe->lit, name))
            map_unset(&params, name);
    }
    STRV_EACH (param, task->recipe->lit)
        if (!strv_has(task->ci->lit, *param))
            map_merge(&params, WORDS(*param));
    map_unset(&params, "sycl_devices");
    map_set(&params, TEST_MODE, BUILD_ONLY);
    return params;
}

static char *outputs_of(const char *suite_directory, const Test *test)
{
    g_autofree char *folder = g_path_get_dirname(test_id(test->name).path);
    return path_join(suite_directory, folder, "Output");
}

/* Sources are named by assertions and debug information, and are never opened. */
static bool holds_path_of_input(const char *path)
{
    static const char suite[] = "/test-e2e/";
    gsize length = 0;
    g_autofree char *bytes = NULL;
    if (!g_file_get_contents(path, &bytes, &length, NULL))
        return true;
    const char *end = bytes + length;
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), suite, strlen(suite))); at++)
        if (pattern_match("^[\\w/+-]+(?:/Inputs/?$|\\.(?![ch](?:pp)?\\b)\\w+$)", at, NULL))
            return true;
    return false;
}

/* A test may compile in the path of a library or an input, which holds only on CI's machine. */
static bool names_cis_files(const char *path)
{
    g_autoptr(GPtrArray) entries = tree_list(path);
    ARRAY_EACH (TreeEntry, entry, entries) {
        if (entry->is_directory)
            continue;
        if (file_contains(entry->path, "/Output/") || holds_path_of_input(entry->path))
            return true;
    }
    return false;
}

/* Returns the test's temporary files in CI's artifact, or NULL if they cannot serve here. */
static GStrv files_in_artifact(const char *artifact, const Test *test)
{
    g_autofree char *outputs = outputs_of(artifact, test);
    g_autofree char *stem = g_strconcat(text_basename(test_id(test->name).path), ".tmp", NULL);
    g_auto(GStrv) names = directory_list(outputs);
    g_auto(GStrv) files = NULL;
    STRV_EACH (name, names) {
        g_autofree char *path = path_join(outputs, *name);
        if (!text_after(*name, stem))
            continue;
        if (names_cis_files(path))
            return NULL;
        strv_add(&files, path);
    }
    return g_steal_pointer(&files);
}

/* They are copied, since a test may write over its own files. */
static bool copy_files(const BuildOnlyPass *work, const Test *test, char *const *files,
                       GError **error)
{
    Executor *exec = work->bench->context->exec;
    g_autofree char *outputs = outputs_of(work->suite->directory, test);
    if (!exec_make_directory(exec, outputs, error))
        return false;
    g_auto(GStrv) argv = g_strdupv(WORDS("cp", "-a", "-t", outputs));
    strv_extend(&argv, files);
    g_autofree char *printed = process_output(&(Command){.argv = argv}, error);
    return printed != NULL;
}

/* Where CI's binary was missing, only compiling the test shows why. A shell, a debugger and a
 * bundle need the commands that compile it. */
static bool take_from_ci(BuildOnlyPass *work, const GPtrArray *tests, GError **error)
{
    const Bench *bench = work->bench;
    g_auto(Download) download = {0};
    bool any_fit = false;
    ARRAY_EACH (Test, test, tests)
        any_fit |= !fault_lacks_binary(bench_expected(bench, test));
    if (any_fit && !work->observer->visit &&
        sycl_targets_include_device(bench, bench->context->task->recipe->test_build.lit) &&
        !ci_binaries_fetch(bench, &download, error))
        return false;

    ARRAY_EACH (Test, test, tests) {
        g_auto(GStrv) files = NULL;
        if (download.directory && !fault_lacks_binary(bench_expected(bench, test)))
            files = files_in_artifact(download.directory, test);
        if (!files) {
            g_ptr_array_add(work->unbuilt, test);
            continue;
        }
        if (!copy_files(work, test, files, error))
            return false;
        ci_binaries_note_used(bench->context);
    }
    return true;
}

/* CI goes on to run a test that did not compile. That is replayed only if it is the very failure:
 * otherwise the compiler's error says more than the missing binary would. */
static void settle_unbuilt(const BuildOnlyPass *work, Test *test, Observation *seen)
{
    g_autoptr(Observation) owned = seen;
    if (seen->outcome != OUTCOME_FAILED || seen->failure->fault.kind == KIND_UNEXPECTED_PASS)
        return;
    if (fault_lacks_binary(bench_expected(work->bench, test)) &&
        seen->failure->fault.kind != KIND_INFRASTRUCTURE && !seen->failure->fault.lack) {
        g_autofree char *cause = failure_quote(seen->failure);
        notes_add(work->bench->context->notes, "%s has no binary, as its build-only pass fails: %s",
                  test->name, cause);
        g_hash_table_insert(
            work->split->build_errors, test,
            message_without_directories(text_or(seen->failure->fault.message, ""), ""));
        return;
    }
    g_ptr_array_remove(work->split->ready, test);
    work->observer->record(test, g_steal_pointer(&owned), work->observer->data);
}

/* The run-only pass will write its own RUN lines over those of this one. */
static void keep_for_visitor(const BuildOnlyPass *work, const LitResult *result)
{
    Split *split = work->split;
    split->started = lit_result_run_lines(result);
    if (!split->started)
        return;
    g_autoptr(RunLines) lines = run_lines_read(work->bench->context->exec);
    split->lines = g_strdupv(lines->all ? lines->all : split->started);
    g_autoptr(Observation) seen = lit_result_observe(result);
    if (seen->outcome == OUTCOME_FAILED && seen->failure->fault.kind != KIND_UNEXPECTED_PASS)
        split->failure = g_steal_pointer(&seen->failure);
}

static void take_result(const LitResult *result, void *data)
{
    const BuildOnlyPass *work = data;
    if (work->observer->visit && !work->split->started)
        keep_for_visitor(work, result);
    ARRAY_EACH (Test, test, work->unbuilt)
        if (text_equal(test_id(result->name).path, test_id(test->name).path))
            settle_unbuilt(work, test, lit_result_observe(result));
}

/* The pass builds these tests whatever the rung, and the limit on a run is not for compiling. */
static bool make_command(const BuildOnlyPass *work, char **params, const char *results,
                         LitCommand *command, GError **error)
{
    Context context = *work->bench->context;
    Overrides overrides = *context.task->overrides;
    overrides.rung = RUNG_TEST;
    overrides.timeout = DEFAULT_TEST_SECONDS;
    Task task = *context.task;
    task.overrides = &overrides;
    context.task = &task;
    Bench bench = *work->bench;
    bench.context = &context;
    LitSuite suite = *work->suite;
    suite.params = params;
    return lit_command_make(&bench, &suite, work->unbuilt, RUN_ONCE, NULL, results, command, error);
}

static bool run_pass(BuildOnlyPass *work, char **params, GError **error)
{
    Executor *exec = work->bench->context->exec;
    g_autofree char *results = exec_report_path(exec, 0, "results.json");
    g_auto(LitCommand) command = {0};
    if (!make_command(work, params, results, &command, error))
        return false;
    Step step = {.label = "build-tests",
                 .doing = "building the tests",
                 .argv = command.argv,
                 .by_hand = command.by_hand,
                 .environment = work->suite->environment,
                 .directory = work->suite->directory,
                 .timeout = (double)DEFAULT_TEST_SECONDS * (work->unbuilt->len + 1)};
    g_autoptr(StepOutput) output = exec_run(exec, &step, error);
    if (!output)
        return false;
    if (output->timed_out)
        return fail(error, ERROR_UNANSWERED, "the build-only pass hung; see %s", output->log_path);
    if (output->status != 0 && !file_exists(results)) {
        g_autofree char *complaint = step_complaint(output);
        return fail(error, ERROR_UNANSWERED, "lit stopped in the build-only pass: %s", complaint);
    }
    lit_results_read(results, take_result, work);
    return true;
}

/* Any vendor's compiler may have left a test without its binary. A control or a neighbour is built
 * as such a test is. */
static bool needs_every_target(const Task *task, const Test *test)
{
    const Failure *own = task_failure_of(task, test);
    ARRAY_EACH (Failure, failure, task->ci->failures)
        if ((!own || failure == own) && fault_lacks_binary(&failure->fault))
            return true;
    return false;
}

/* Builds those of the tests that need every target, or else the others. */
static bool build_here(BuildOnlyPass work, bool every_target, GError **error)
{
    const Context *context = work.bench->context;
    g_autoptr(GPtrArray) tests = g_ptr_array_new();
    ARRAY_EACH (Test, test, work.unbuilt)
        if (needs_every_target(context->task, test) == every_target)
            g_ptr_array_add(tests, test);
    if (!tests->len)
        return true;
    work.unbuilt = tests;

    g_auto(GStrv) params = build_params(work.bench, work.suite);
    bool lacks_target = every_target && !sycl_targets_adapt(work.bench, &params);
    if (!every_target)
        sycl_targets_narrow(work.bench, work.suite->params, &params);
    ARRAY_EACH (Test, test, tests) {
        if (lacks_target)
            notes_doubt(context->notes, test, SYCL_TARGETS_LEFT_OUT);
        if (!context->task->recipe->test_build.lit)
            notes_doubt(context->notes, test,
                        "the log does not show how CI's build job compiled it (give that "
                        "job's log with --build-log)");
    }
    ci_binaries_note_rebuilt(context);
    return run_pass(&work, params, error);
}

static bool show_both_passes(const Scene *of_run, void *data, GError **error)
{
    const Split *split = data;
    Scene scene = *of_run;
    scene.building = split->lines;
    scene.build_failure = split->failure;
    if (split->failure) {
        scene.commands = split->started;
        scene.command = split->started[strv_count(split->started) - 1];
    }
    return split->observer->visit(&scene, split->observer->data, error);
}

bool sycl_split_build(const Bench *bench, const LitSuite *suite, const GPtrArray *tests,
                      const Observer *observer, Split *split, GError **error)
{
    split->observer = observer;
    if (observer->visit)
        split->visitor = (Observer){.visit = show_both_passes, .data = split};
    split->ready = g_ptr_array_new();
    split->build_errors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_ptr_array_extend(split->ready, (GPtrArray *)tests, NULL, NULL);
    split->run_only = text_equal(map_get(suite->params, TEST_MODE), RUN_ONLY);
    if (!split->run_only)
        return true;

    g_autoptr(GPtrArray) unbuilt = g_ptr_array_new();
    BuildOnlyPass work = {bench, suite, observer, split, unbuilt};
    if (!take_from_ci(&work, tests, error))
        return false;
    return build_here(work, true, error) && build_here(work, false, error);
}

void sycl_split_review(const Split *split, const Test *test, const Fault *expected,
                       Observation *seen)
{
    if (!split->run_only || seen->outcome != OUTCOME_FAILED ||
        !fault_lacks_binary(&seen->failure->fault))
        return;
    const char *build_error = g_hash_table_lookup(split->build_errors, test);
    text_set(&seen->failure->fault.build_error, build_error);
    if (fault_lacks_binary(expected) && (build_error || !expected->build_error))
        return;
    observation_withdraw(
        seen, g_strdup("the build-only pass skipped it here, so it has no binary to run"));
}
