/* Runs ctest's tests one at a time, and takes a pass only from its JUnit report. */
#include "base/limits.h"
#include "base/shell.h"
#include "log/gtest.h"
#include "log/signature.h"
#include "run/batch.h"
#include "run/ctest_file.h"

typedef struct {
    const char *test; /* ctest adds the fixtures that it needs, and reports those too */
    bool inside;
    char *status; /* run, fail, notrun or disabled */
    GString *output;
} Report;

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **names, const char **values, void *data,
                          G_GNUC_UNUSED GError **error)
{
    Report *report = data;
    for (size_t i = 0; text_equal(element, "testcase") && names[i]; i++) {
        if (text_equal(names[i], "name"))
            report->inside = text_equal(values[i], report->test);
        /* Tests in two directories can share a name. One that failed decides. */
        if (text_equal(names[i], "status") && report->inside && !text_equal(report->status, "fail"))
            text_set(&report->status, values[i]);
    }
}

static void add_text(GMarkupParseContext *context, const char *text, gsize length, void *data,
                     G_GNUC_UNUSED GError **error)
{
    Report *report = data;
    if (report->inside && text_equal(g_markup_parse_context_get_element(context), "system-out"))
        g_string_append_len(report->output, text, (gssize)length);
}

static void read_report(const char *path, Report *report)
{
    static const GMarkupParser parser = {.start_element = start_element, .text = add_text};
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, report, NULL);
    g_markup_parse_context_parse(context, text_or(text, ""), -1, NULL);
}

/* A wrapper can pass although the cases in it were skipped, or died. */
static Observation *with_inner_tests(Observation *seen)
{
    const char *text = seen->output;
    g_autoptr(Excerpt) output = excerpt_from_text(text, strlen(text));
    g_autoptr(GtestReader) cases = gtest_read(output, NULL);
    ARRAY_EACH (char, name, cases->passed)
        strv_take(&seen->commands, signature_without_device(name));
    Match match;
    for (const char *at = text; pattern_match("(?m)^PASS: (.+) \\(\\d+ of", at, &match);
         at = match_rest(&match))
        strv_take(&seen->commands, match_group(&match, 1));
    seen->lists_commands =
        text_has(text, "[==========]") ||
        pattern_match("(?m)^ *(?:Unsupported|Skipped|Excluded) *: \\d", text, NULL);

    const Failure *last =
        cases->failures->len ? cases->failures->pdata[cases->failures->len - 1] : NULL;
    if (text_has(text, "Got error code -") || (last && last->kind != KIND_CHECK))
        seen->doubt = g_strdup("the program inside it died");
    else if (seen->lists_commands && !seen->commands)
        seen->doubt = g_strdup("it shows none of the tests inside it passing");
    return seen;
}

static Observation *observe(const TestResult *test, const StepOutput *output,
                            const char *report_path)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Report report = {.test = test->test, .output = text};
    read_report(report_path, &report);
    g_autofree char *status = report.status;
    if (text_equal(status, "run"))
        return with_inner_tests(observation_new(OUTCOME_PASSED, text->str));
    g_autoptr(Log) log = log_parse(output->text, strlen(output->text));
    ARRAY_EACH (Failure, failure, log->failures)
        if (status && text_equal(failure->test, test->test))
            return with_inner_tests(
                observation_failed(failure_copy(failure), text->len ? text->str : output->text));
    return observation_not_run(output->text, status ? "ctest skipped it here"
                                                    : "not found: ctest has no test of that name");
}

/* ctest's own account of the test's command, for a shell or a debugger. */
static bool visit(Run *run, const Batch *batch, const char *start, const char *selection,
                  GError **error)
{
    g_autofree char *printed =
        step_query(run, WORDS("ctest", "--test-dir", start, "--show-only=json-v1",
                              "--fixture-exclude-any", ".", "-R", selection));
    g_autoptr(json_t) listing = json_loads(text_or(printed, ""), 0, NULL);
    json_t *test = json_array_get(json_object_get(listing, "tests"), 0);
    g_auto(GStrv) argv = NULL;
    const char *directory = start;
    size_t i = 0;
    size_t j = 0;
    json_t *item = NULL;
    json_t *entry = NULL;
    json_array_foreach (json_object_get(test, "properties"), i, item) {
        if (text_equal(json_text_at(item, "name"), "WORKING_DIRECTORY"))
            directory = json_text_at(item, "value");
        if (!text_equal(json_text_at(item, "name"), "ENVIRONMENT"))
            continue;
        strv_add(&argv, "env");
        json_array_foreach (json_object_get(item, "value"), j, entry)
            strv_add(&argv, json_string_value(entry));
    }
    json_array_foreach (json_object_get(test, "command"), i, item)
        strv_add(&argv, json_string_value(item));
    g_autofree char *command = argv ? shell_join(argv) : NULL;
    return batch_visit(run, batch, directory, command, error);
}

bool ctest_run(Run *run, Batch *batch, const Repeats *repeats, GError **error)
{
    ARRAY_EACH (TestResult, test, batch->tests) {
        g_autofree char *escaped = pattern_replace("(?=[][^$.*+?()|\\\\])", test->test, "\\");
        g_autofree char *selection = g_strconcat("^", escaped, "$", NULL);
        gint64 limit = batch_time_limit(run, test);
        g_autofree char *seconds =
            g_strdup_printf("%" G_GINT64_FORMAT, limit ? limit : DEFAULT_TEST_SECONDS);
        char **argv = WORDS("ctest", "-C",
                            text_or(map_get(run->recipe->configure.args, "-DCMAKE_BUILD_TYPE"), ""),
                            "-R", selection, "--output-on-failure", "--timeout", seconds,
                            "--test-output-size-passed", "16000000", "--output-junit", "");
        g_autofree char *start = ctest_file_directory(run->build_directory, test->test);
        /* A test's own TIMEOUT overrides ctest's option, but not the user's. */
        TestCommand command = {
            argv, start, run->overrides->timeout > 0 ? run->overrides->timeout + 2 : 0, observe};
        if (!batch_repeat(run, batch, test, &command, repeats, error) ||
            (run->visitor && !visit(run, batch, start, selection, error)))
            return false;
    }
    return true;
}
