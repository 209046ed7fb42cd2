#include "runner/inner_tests.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/test_name.h"
#include "output/inner_cases.h"

static void read_lit_tests(Observation *seen)
{
    Match match;
    const char *rest = seen->output;
    while (pattern_match("(?m)^PASS: (.+) \\(\\d+ of", rest, &match)) {
        strv_take(&seen->commands, match_group(&match, 1));
        rest = match_rest(&match);
    }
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

Observation *inner_tests_read(const Fault *fault, Observation *seen)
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
