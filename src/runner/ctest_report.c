#include "runner/ctest_report.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/test_name.h"
#include "output/gtest.h"
#include "output/inner_cases.h"
#include "output/reading.h"
#include "runner/ctest_listing.h"

/* Tests in two directories can share a name. One that failed then decides. */
typedef enum { CTEST_ABSENT, CTEST_SKIPPED, CTEST_PASSED, CTEST_FAILED } CtestStatus;

typedef struct {
    const char *test; /* ctest adds the fixtures that the test needs, and reports those too. */
    bool inside;
    CtestStatus status;
    GString *output;
} JunitReader;

static CtestStatus status_named(const char *name)
{
    if (text_equal(name, "run"))
        return CTEST_PASSED;
    if (text_equal(name, "fail"))
        return CTEST_FAILED;
    return CTEST_SKIPPED;
}

static void start_element(G_GNUC_UNUSED GMarkupParseContext *context, const char *element,
                          const char **names, const char **values, void *data,
                          G_GNUC_UNUSED GError **error)
{
    JunitReader *reader = data;
    if (!text_equal(element, "testcase"))
        return;
    for (size_t i = 0; names[i]; i++) {
        if (text_equal(names[i], "name"))
            reader->inside = text_equal(values[i], reader->test);
        if (text_equal(names[i], "status") && reader->inside && reader->status != CTEST_FAILED)
            reader->status = status_named(values[i]);
    }
}

static void add_text(GMarkupParseContext *context, const char *text, gsize length, void *data,
                     G_GNUC_UNUSED GError **error)
{
    JunitReader *reader = data;
    if (reader->inside && text_equal(g_markup_parse_context_get_element(context), "system-out"))
        g_string_append_len(reader->output, text, (gssize)length);
}

/* Returns what became of the test, and adds its output to `output`. */
static CtestStatus read_report(const char *path, const char *test, GString *output)
{
    static const GMarkupParser parser = {.start_element = start_element, .text = add_text};
    JunitReader reader = {.test = test, .output = output};
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, &reader, NULL);
    g_markup_parse_context_parse(context, text_or(text, ""), -1, NULL);
    return reader.status;
}

static void read_lit_tests(Observation *seen)
{
    g_auto(GStrv) passed = pattern_all("(?m)^PASS: (.+) \\(\\d+ of", seen->output, 1);
    strv_extend(&seen->commands, passed);
    seen->lists_commands =
        pattern_match("(?m)^ *(?:Unsupported|Skipped|Excluded) *: \\d", seen->output, NULL);
    seen->idle = seen->lists_commands && !seen->commands;
}

static bool program_died(const GtestCases *cases, const char *output)
{
    if (text_has(output, "Got error code -"))
        return true;
    if (!cases->failures->len)
        return false;
    const Failure *last = cases->failures->pdata[cases->failures->len - 1];
    return last->fault.kind != KIND_CHECK;
}

/* Returns why the cases that failed in CI may not have run, or NULL. */
static char *doubt_about_cases(const Fault *fault, const Observation *seen, gint64 passed)
{
    g_auto(GStrv) skipped = cases_skipped_in(seen->output);
    g_auto(CaseOverlap) overlap = cases_overlap(fault->cases, skipped);
    if (overlap.shared)
        return g_strdup_printf("%s did not run here: googletest skipped it", overlap.shared[0]);

    /* Under --gtest_brief, only the totals show whether those cases now pass. */
    bool skips_unnamed = !skipped && text_has(seen->output, "[  SKIPPED ]");
    bool totals_agree = fault->cases && passed >= fault->passed_cases + strv_count(fault->cases);
    if (skips_unnamed && !totals_agree)
        return g_strdup(
            "googletest skipped some cases without naming them, and they may be those that failed in CI");
    return NULL;
}

static void read_cases(const Fault *fault, const GtestCases *cases, Observation *seen)
{
    ARRAY_EACH (char, name, cases->passed)
        strv_take(&seen->commands, case_without_device(name));
    gint64 passed = cases_passed_in(seen->output, cases);
    seen->lists_commands |= text_has(seen->output, "[ RUN ");
    seen->idle = !passed && !seen->commands;
    seen->doubt = doubt_about_cases(fault, seen, passed);
}

Observation *ctest_read_inner_tests(const Fault *fault, Observation *seen)
{
    g_autoptr(Excerpt) output = excerpt_from_text(seen->output, strlen(seen->output));
    g_autoptr(GtestCases) cases = gtest_read(output, NO_ENDING);
    read_lit_tests(seen);
    if (text_has(seen->output, "[==========]"))
        read_cases(fault, cases, seen);
    if (program_died(cases, seen->output))
        text_set(&seen->doubt, "the program inside it died");
    else if (seen->idle)
        text_set(&seen->doubt, "it shows none of the tests inside it passing");
    return seen;
}

/* ctest's output does not say that a test failed by succeeding. */
static Failure *with_criterion(const Failure *logged, const GPtrArray *listing)
{
    Failure *failure = failure_copy(logged);
    const CtestTest *listed = ctest_listing_find(listing, failure->what.name);
    if (listed && listed->will_fail && failure->fault.criterion == CRITERION_EXIT_CODE)
        failure->fault.criterion = CRITERION_WILL_FAIL;
    return failure;
}

/* Of a test that printed nothing, there is only what ctest said. The other lines may be others'. */
static void add_line_of_ctest(GString *text, const char *output, const char *test)
{
    g_autofree char *named = g_strconcat(": ", test, " .", NULL);
    g_auto(GStrv) lines = pattern_all("(?m)^.*Test +#\\d+: .*\\n", output, 0);
    STRV_EACH (line, lines)
        if (text_has(*line, named))
            g_string_append(text, *line);
}

Observation *ctest_report_observe(const Test *test, const CommandRun *run)
{
    const StepOutput *output = run->output;
    if (output->timed_out)
        return observation_not_run(output->text, "the whole run of ctest took too long");
    g_autoptr(GString) text = g_string_new(NULL);
    CtestStatus status = read_report(run->report_path, test->name, text);
    if (status == CTEST_ABSENT)
        return observation_not_found(output->text, "ctest has no test of that name");
    if (status == CTEST_PASSED)
        return ctest_read_inner_tests(bench_expected(run->bench, test),
                                      observation_new(OUTCOME_PASSED, text->str));

    if (!text->len)
        add_line_of_ctest(text, output->text, test->name);
    g_autoptr(Reading) reading = reading_of_output(output->text);
    ARRAY_EACH (Failure, failure, reading->failures)
        if (text_equal(failure->what.name, test->name))
            return ctest_read_inner_tests(
                bench_expected(run->bench, test),
                observation_failed(with_criterion(failure, run->data), text->str));
    g_autofree char *why = gtest_skip_reason(text->str);
    return observation_skipped(output->text, "ctest", why);
}
