/* Runs googletest cases straight from their binary: under lit, a crash would lose their names. */
#include "log/gtest.h"

#include "base/shell.h"
#include "log/diagnose.h"
#include "log/signature.h"
#include "recipe/policy.h"
#include "run/batch.h"
#include "run/gtest_report.h"

/* With --shared-libs, googletest is a library, and the binary only names its symbols. */
static bool is_gtest_binary(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !text_has(text_basename(path), ".so") &&
           (file_contains(path, "GTEST_") || file_contains(path, "_ZN7testing"));
}

static const char *case_of(const TestResult *test)
{
    return text_or(test->expected.test_case, test->test);
}

static char *filter_of(const TestResult *test)
{
    return signature_without_device(case_of(test));
}

static char *find_by_case(Run *run, TestResult *test)
{
    char *found = NULL;
    g_autofree char *filter = filter_of(test);
    g_autofree char *option = g_strconcat("--gtest_filter=", filter, NULL);
    g_auto(GStrv) files = directory_find(run->build_directory, "*");
    STRV_EACH (file, files) {
        if (!is_gtest_binary(*file) || !build_has_target(run, text_basename(*file)))
            continue;
        g_autofree char *listed = step_query(run, WORDS(*file, "--gtest_list_tests", option));
        if (!pattern_match("(?m)^\\S+\\.(?: .*)?\\n  \\S", listed, NULL))
            continue;
        if (found)
            text_set_if_unknown(&test->expected.doubt,
                                "several binaries have this case, and `program` names none");
        text_set_if_unknown(&found, *file);
    }
    return found;
}

/* A binary that this commit no longer builds is a stale one. */
static char *find_program(Run *run, TestResult *test)
{
    const char *name = test->expected.program;
    if (run->plan) {
        plan_comment(run, "OPEN: where in the build tree the test's binary is");
        return path_join(run->build_directory, text_or(name, "TEST-BINARY"));
    }
    if (!name)
        return find_by_case(run, test);
    g_auto(GStrv) files =
        build_has_target(run, name) ? directory_find(run->build_directory, name) : NULL;
    STRV_EACH (file, files)
        if (is_gtest_binary(*file))
            return g_strdup(*file);
    /* What CI started may have been a script around it. */
    text_set_if_unknown(&test->expected.doubt,
                        "the program that CI started is no googletest binary here");
    return find_by_case(run, test);
}

static Observation *observe(const TestResult *test, const StepOutput *output,
                            const char *report_path)
{
    g_autofree char *code = g_strdup_printf("%d", output->status);
    g_autofree char *status = output->status ? failure_status(code) : NULL;
    g_autoptr(Excerpt) text = excerpt_from_text(output->text, strlen(output->text));
    g_autoptr(GtestReader) cases = gtest_read(text, status);
    /* With its device a wildcard, the filter may run several cases. */
    const Failure *chosen = NULL;
    ARRAY_EACH (Failure, failure, cases->failures)
        if (!chosen || text_equal(failure->signature, test->expected.signature))
            chosen = failure;
    if (chosen)
        return observation_failed(failure_copy(chosen), output->text);

    if (status) {
        Failure *outside = failure_new();
        outside->status = g_steal_pointer(&status);
        diagnose(text, 0, EVIDENCE_TEST, outside);
        if (cases->passed->len || outside->signature)
            return observation_failed(outside, output->text);
        failure_free(outside);
        return observation_not_run(
            output->text, "its binary ended with status %d before the case ran", output->status);
    }
    if (gtest_report_shows_pass(WORDS(report_path), case_of(test)))
        return observation_new(OUTCOME_PASSED, output->text);
    return observation_not_run(output->text,
                               text_has(output->text, "[  SKIPPED ]")
                                   ? "googletest skipped it here"
                                   : "not found: the filter matched no googletest case");
}

static GStrv command_of(const Run *run, const TestResult *test, const char *program)
{
    g_autofree char *filter = filter_of(test);
    GStrv argv = g_strdupv(WORDS(program));
    strv_addf(&argv, "--gtest_filter=%s", filter);
    if (text_has(filter, "DISABLED_"))
        strv_add(&argv, "--gtest_also_run_disabled_tests");
    char *const *arguments = test->expected.arguments;
    STRV_EACH (word, policy_refused_argument(arguments) ? NULL : arguments)
        strv_take(&argv, run_fill_placeholders(run, *word));
    return argv;
}

static char *directory_of(const Run *run, const TestResult *test, const char *program)
{
    if (test->expected.directory)
        return run_fill_placeholders(run, test->expected.directory);
    return run->plan ? g_strdup(run->build_directory) : g_path_get_dirname(program);
}

bool gtest_run(Run *run, Batch *batch, const Repeats *repeats, GError **error)
{
    ARRAY_EACH (TestResult, test, batch->tests) {
        g_autofree char *program = find_program(run, test);
        bool nameless = !test->expected.test_case && text_has(test->test, " :: ");
        if (!program || nameless) {
            batch_record(
                run, batch, test,
                observation_not_run(
                    NULL,
                    nameless
                        ? "CI's log names a shard, not its failing case; give the case with --test"
                        : "not found: no googletest binary of this build has it"));
            continue;
        }
        g_auto(GStrv) argv = command_of(run, test, program);
        g_autofree char *typed = shell_join(argv);
        strv_add(&argv, "--gtest_output=json:");
        g_autofree char *directory = directory_of(run, test, program);
        if (!run->plan && !directory_make(directory, error))
            return false;
        gint64 limit = batch_time_limit(run, test);
        TestCommand command = {argv, directory, limit ? (double)limit : DEFAULT_TEST_SECONDS,
                               observe};
        if (!text_has(test->test, " :: "))
            run_note(run, "googletest cases run alone here%s",
                     test->expected.directory ? "" : ", in their binary's directory");
        if (!batch_repeat(run, batch, test, &command, repeats, error) ||
            !batch_visit(run, batch, directory, typed, error))
            return false;
    }
    return true;
}
