/* A comment for a GitHub issue. Whatever came from a log is inside code, where it cannot be markup.
 */
#include "base/pattern.h"
#include "base/text.h"
#include "report/report.h"
#include "report/wording.h"

#define OUTPUT_LINES 25

/* Longer than any run of backticks in the text. */
static char *fence_for(const char *text, size_t shortest)
{
    size_t length = shortest;
    for (const char *at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        length = MAX(length, strspn(at, "`") + 1);
    return g_strnfill(length, '`');
}

static void add_code(GString *out, const char *text)
{
    g_autofree char *line = g_strdelimit(text_printable(*text ? text : "-"), "\n", ' ');
    g_autofree char *fence = fence_for(line, 1);
    const char *space = strchr(line, '`') ? " " : "";
    g_string_append_printf(out, "%s%s%s%s%s", fence, space, line, space, fence);
}

static void add_block(GString *out, const char *language, const char *text)
{
    g_autofree char *clean = g_strchomp(text_printable(text));
    g_autofree char *fence = fence_for(clean, 3);
    g_string_append_printf(out, "%s%s\n%s\n%s\n\n", fence, language, clean, fence);
}

/* In a table, even code ends at a bare `|`. */
static void add_cell(GString *out, const char *text)
{
    g_autofree char *value = wording_value(text);
    g_autofree char *escaped = pattern_replace("\\\\*\\|", value, "\\|");
    g_string_append_c(out, ' ');
    add_code(out, escaped);
    g_string_append(out, " |");
}

static void add_sentence(GString *out, const char *text)
{
    g_autofree char *line = g_strdelimit(text_printable(text), "\n", ' ');
    g_autofree char *escaped = pattern_replace("[][\\\\`*_<>&|~!$]", line, "\\$0");
    g_autofree char *unlinked = pattern_replace("[@#]|:(?=//)", escaped, "$0&#8203;");
    g_string_append_printf(out, "%s\n\n", unlinked);
}

static void add_matrix(GString *out, const Comparison *comparison)
{
    g_auto(GStrv) factors = comparison_factors(comparison);
    add_sentence(out, comparison->finding);
    STRV_EACH (warning, comparison->warnings)
        add_sentence(out, *warning);
    g_string_append(out, "| |");
    STRV_EACH (factor, factors)
        add_cell(out, *factor);
    g_string_append(out, " verdict | |\n|---|---|---|");
    STRV_EACH (factor, factors)
        g_string_append(out, "---|");
    g_string_append(out, "\n| CI |");
    STRV_EACH (factor, factors)
        add_cell(out, text_or(comparison_ci_value(comparison, *factor), "-"));
    g_string_append(out, " **FAILED** | |\n");
    for (guint i = 0; i < comparison->cells->len; i++) {
        const Result *cell = comparison->cells->pdata[i];
        g_autofree char *detail = wording_cell(cell);
        g_string_append_printf(out, "| %u |", i + 1);
        STRV_EACH (factor, factors)
            add_cell(out, text_or(map_get(cell->factors, *factor), "-"));
        g_string_append_printf(out, " **%s** |", wording_verdict(cell->verdict));
        add_cell(out, detail);
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
}

static void add_result(GString *out, const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        g_autofree char *outcome = wording_outcome(test);
        g_string_append_printf(out, "**%s** ", wording_verdict(test->verdict));
        add_code(out, wording_test_name(test));
        g_string_append_printf(out, " %s\n\n", outcome);
        if (test->reason)
            add_sentence(out, test->reason);
    }
    g_autofree char *rate = wording_rate(result);
    g_autofree char *baseline = wording_baseline(result);
    if (rate)
        add_sentence(out, rate);
    if (baseline)
        add_sentence(out, baseline);
    if (result->setup->len)
        g_string_append(out, "| | CI | here | |\n|---|---|---|---|\n");
    ARRAY_EACH (Difference, row, result->setup) {
        g_string_append_c(out, '|');
        add_cell(out, row->factor);
        add_cell(out, row->ci);
        add_cell(out, row->local);
        g_string_append(out,
                        result_row(result->differences, row->factor) ? " differs |\n" : " |\n");
    }
    g_string_append_c(out, '\n');
}

char *report_markdown(const Comparison *comparison)
{
    GString *out = g_string_new(NULL);
    const Result *shown = comparison->cells->pdata[0];
    ARRAY_EACH (Result, cell, comparison->cells)
        if (verdict_outranks(cell->verdict, shown->verdict))
            shown = cell;
    if (comparison->cells->len > 1)
        add_matrix(out, comparison);
    else
        add_result(out, shown);

    const TestResult *test = result_deciding_test(shown);
    if (test) {
        g_autofree char *summary = failure_summary(&test->expected);
        g_autofree char *end = text_last_lines(text_or(test->output, ""), OUTPUT_LINES);
        g_string_append(out, "In CI, ");
        add_code(out, wording_test_name(test));
        g_string_append(out, ":\n\n");
        add_block(out, "text", text_or(test->expected.message, summary));
        if (test->reproductions || test->other_failures)
            g_string_append(out, "Here:\n\n");
        if (test->reproductions || test->other_failures)
            add_block(out, "text", end);
    }
    g_string_append(out, "To replay it, save the recipe below as `recipe.yaml` and run:\n\n");
    add_block(out, "sh", "cirepro replay recipe.yaml");
    g_string_append(out, "<details><summary>recipe.yaml</summary>\n\n");
    add_block(out, "yaml", text_or(shown->recipe, ""));
    g_string_append(out, "</details>\n");
    return g_string_free(out, FALSE);
}
