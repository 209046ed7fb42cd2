/* Writes JUnit XML, with a suite for each cell and a case for each of its tests. CI's
 * failure is a failure, another is an error, and no answer is a skip. */
#include "base/text.h"
#include "report/cause.h"
#include "report/markup.h"
#include "report/report.h"
#include "report/scrubber.h"
#include "report/wording.h"

static const char *const elements[VERDICT_COUNT] = {
    [VERDICT_REPRODUCED] = "failure",
    [VERDICT_DIFFERENT] = "error",
    [VERDICT_INCONCLUSIVE] = "skipped",
};

static char *message_of(const TestResult *test)
{
    if (test->verdict == VERDICT_INCONCLUSIVE)
        return g_strdup(text_or(test->reason, ""));
    return cause_with_place(&test->observed, test->test);
}

static void add_test(GString *out, const char *suite, const TestResult *test)
{
    g_autofree char *message = message_of(test);
    markup_add(out, "    <testcase classname=\"%s\" name=\"%s\">\n", suite,
               wording_test_name(test));
    if (elements[test->verdict])
        markup_add(out, "      <%s message=\"%s: %s\"/>\n", elements[test->verdict],
                   verdict_names[test->verdict], message);
    markup_add(out, "      <system-out>%s</system-out>\n    </testcase>\n",
               text_or(test->output, ""));
}

static void add_suite(GString *out, const Result *cell)
{
    g_autofree char *factors = strv_join(" ", cell->factors);
    const char *name = *factors ? factors : "replay";
    guint counts[VERDICT_COUNT] = {0};
    ARRAY_EACH (TestResult, test, cell->tests)
        counts[test->verdict]++;
    markup_add(out,
               "  <testsuite name=\"%s\" tests=\"%u\" failures=\"%u\" errors=\"%u\" skipped=\"%u\" "
               "time=\"%.3f\">\n",
               name, cell->tests->len, counts[VERDICT_REPRODUCED], counts[VERDICT_DIFFERENT],
               counts[VERDICT_INCONCLUSIVE], cell->seconds);
    ARRAY_EACH (TestResult, test, cell->tests)
        add_test(out, name, test);
    g_string_append(out, "  </testsuite>\n");
}

char *report_junit(const Comparison *found)
{
    g_autoptr(Scrubber) scrubber = scrubber_new();
    g_autoptr(Comparison) comparison = scrubber_copy(scrubber, &comparison_schema, found);
    GString *out =
        g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cirepro\">\n");
    ARRAY_EACH (Result, cell, comparison->cells)
        add_suite(out, cell);
    return g_string_free(g_string_append(out, "</testsuites>\n"), FALSE);
}
