#include "runner/sycl_split.h"

#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "recipe/families.h"
#include "runner/ci_binaries.h"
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

/* Where CI's binary was missing, only compiling the test shows why. */
static bool take_from_ci(BuildOnlyPass *work, const GPtrArray *tests, GError **error)
{
    const Bench *bench = work->bench;
    g_auto(Download) download = {0};
    bool any_fit = false;
    ARRAY_EACH (Test, test, tests)
        any_fit |= !fault_lacks_binary(bench_expected(bench, test));
    if (any_fit &&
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

static void take_result(const LitResult *result, void *data)
{
    const BuildOnlyPass *work = data;
    ARRAY_EACH (Test, test, work->unbuilt)
        if (text_equal(test_id(result->name).path, test_id(test->name).path))
            settle_unbuilt(work, test, lit_result_observe(result));
}

static bool build_here(BuildOnlyPass *work, GError **error)
{
    const Context *context = work->bench->context;
    const LitSuite *suite = work->suite;
    g_auto(GStrv) params = build_params(work->bench, suite);
    bool for_all_targets = sycl_targets_adapt(work->bench, &params);
    ARRAY_EACH (Test, test, work->unbuilt) {
        if (!for_all_targets && fault_lacks_binary(bench_expected(work->bench, test)))
            notes_doubt(context->notes, test, SYCL_TARGETS_LEFT_OUT);
        if (!context->task->recipe->test_build.lit)
            notes_doubt(context->notes, test,
                        "the log does not show how CI's build job compiled it (give that "
                        "job's log with --build-log)");
    }
    ci_binaries_note_rebuilt(context);

    g_autofree char *results = exec_report_path(context->exec, 0, "results.json");
    g_auto(GStrv) argv = g_strdupv(WORDS("python3", suite->lit, "-v", "-o", results));
    lit_add_params(params, &argv);
    lit_suite_add_tests(suite, work->unbuilt, &argv);
    Step step = {.label = "build-tests",
                 .doing = "building the tests",
                 .argv = argv,
                 .environment = suite->environment,
                 .directory = suite->directory,
                 .timeout = (double)DEFAULT_TEST_SECONDS * (work->unbuilt->len + 1)};
    g_autoptr(StepOutput) output = exec_run(context->exec, &step, error);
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

bool sycl_split_build(const Bench *bench, const LitSuite *suite, const GPtrArray *tests,
                      const Observer *observer, Split *split, GError **error)
{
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
    if (!unbuilt->len)
        return true;
    return build_here(&work, error);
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
