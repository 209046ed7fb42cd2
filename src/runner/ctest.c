/* This runner starts ctest's tests one at a time, and takes a pass only from its report. */
#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "log/cmake_option.h"
#include "runner/ctest_file.h"
#include "runner/ctest_report.h"
#include "runner/inner_tests.h"
#include "runner/repeat.h"

/* Our limit for ctest as a whole comes this much after its own for the test. */
#define GRACE_SECONDS 2

/* Even `all` may leave a test's program out. */
static void add_targets(const Failure *test, const BuildTree *tree, GStrv *targets)
{
    ctest_file_add_targets(tree->directory, WORDS(test->test), targets);
}

static Observation *observe(const Failure *test, const StepOutput *output, const char *report_path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    CtestStatus status = ctest_report_read(report_path, test->test, text);
    if (status == CTEST_ABSENT)
        return observation_not_found(output->text, "ctest has no test of that name");
    if (status == CTEST_PASSED)
        return inner_tests_read(test, observation_new(OUTCOME_PASSED, text->str));

    if (!text->len)
        g_string_assign(text, output->text);
    g_autoptr(Log) log = log_parse(output->text, strlen(output->text));
    ARRAY_EACH (Failure, failure, log->failures)
        if (text_equal(failure->test, test->test))
            return inner_tests_read(test, observation_failed(failure_copy(failure), text->str));
    return observation_not_run(output->text, "ctest skipped it here");
}

/* This is ctest's own account of a test. */
typedef struct {
    char *directory;
    char *command; /* This is shell text, or NULL if ctest gave no account. */
} Account;

static void account_clear(Account *account)
{
    g_free(account->directory);
    g_free(account->command);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Account, account_clear)

static const json_t *property_of(const json_t *test, const char *name)
{
    size_t index = 0;
    const json_t *property = NULL;
    json_array_foreach (json_object_get(test, "properties"), index, property)
        if (text_equal(json_text_at(property, "name"), name))
            return json_object_get(property, "value");
    return NULL;
}

static void add_strings(GStrv *list, const json_t *array)
{
    size_t index = 0;
    const json_t *item = NULL;
    json_array_foreach (array, index, item)
        strv_add(list, json_string_value(item));
}

static Account ask_for_account(const Bench *bench, const char *start, const char *selection)
{
    Step step = {.argv = WORDS("ctest", "--test-dir", start, "--show-only=json-v1",
                               "--fixture-exclude-any", ".", "-R", selection),
                 .environment = bench->placement->environment};
    g_autofree char *printed = exec_query(bench->context->exec, &step);
    g_autoptr(json_t) listing = json_loads(text_or(printed, ""), 0, NULL);
    const json_t *test = json_array_get(json_object_get(listing, "tests"), 0);

    g_auto(GStrv) argv = NULL;
    if (property_of(test, "ENVIRONMENT"))
        strv_add(&argv, "env");
    add_strings(&argv, property_of(test, "ENVIRONMENT"));
    add_strings(&argv, json_object_get(test, "command"));

    const char *directory = json_string_value(property_of(test, "WORKING_DIRECTORY"));
    Account account = {g_strdup(text_or(directory, start))};
    if (argv)
        account.command = shell_join(argv);
    return account;
}

static const char *build_type_of(const Bench *bench)
{
    char *const *options = bench->context->task->recipe->configure.args;
    return text_or(cmake_options_value(options, "CMAKE_BUILD_TYPE"), "");
}

static GStrv command_of(const Bench *bench, const Failure *test, const char *selection)
{
    gint64 limit = bench_time_limit(bench, test);
    if (!limit)
        limit = DEFAULT_TEST_SECONDS;
    g_autofree char *seconds = g_strdup_printf("%" G_GINT64_FORMAT, limit);
    return g_strdupv(WORDS("ctest", "-C", build_type_of(bench), "-R", selection,
                           "--output-on-failure", "--timeout", seconds, "--test-output-size-passed",
                           "16000000", "--output-junit", ""));
}

static char *selection_of(const char *name)
{
    g_autofree char *escaped = pattern_replace("(?=[][^$.*+?()|\\\\])", name, "\\");
    return g_strconcat("^", escaped, "$", NULL);
}

static GStrv neighbour_command(const char *name, const void *data)
{
    const Bench *bench = data;
    g_autofree char *selection = selection_of(name);
    g_autofree char *start = ctest_file_directory(bench->build->tree->directory, name);
    return g_strdupv(
        WORDS("ctest", "--test-dir", start, "-C", build_type_of(bench), "-R", selection));
}

static bool run_test(const Bench *bench, const Failure *test, const Repeats *repeats,
                     const Observer *observer, GError **error)
{
    g_autofree char *selection = selection_of(test->test);
    g_autofree char *start = ctest_file_directory(bench->build->tree->directory, test->test);
    g_auto(Account) account = {0};
    if (observer->visit || repeats->runs > 1 || repeats_neighbours(repeats))
        account = ask_for_account(bench, start, selection);

    g_auto(GStrv) argv = command_of(bench, test, selection);
    TestCommand command = {.argv = argv,
                           .directory = start,
                           .writes_in = account.directory,
                           .observe = observe,
                           .neighbour = neighbour_command,
                           .neighbour_data = bench,
                           .sign_of_running = "Test +#\\d+: .*(?:Passed|Failed|Exception|Timeout)"};
    /* A test's own TIMEOUT outranks ctest's option, but it must not outrank the user's. */
    double typed_limit = bench->context->task->overrides->timeout;
    if (typed_limit > 0)
        command.timeout = typed_limit + GRACE_SECONDS;
    if (!repeat_command(bench, test, &command, repeats, observer, error))
        return false;
    return bench_visit(bench, observer, bench->placement->environment, account.directory,
                       WORDS(account.command), error);
}

static bool run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                const Observer *observer, GError **error)
{
    ARRAY_EACH (Failure, test, tests)
        if (!run_test(bench, test, repeats, observer, error))
            return false;
    return true;
}

static bool may_have(G_GNUC_UNUSED Executor *exec, const BuildTree *tree, const Failure *test)
{
    return ctest_file_may_declare(tree->directory, test->test);
}

const TestRunner ctest_runner = {RUNNER_CTEST, add_targets, run, .may_have = may_have};
