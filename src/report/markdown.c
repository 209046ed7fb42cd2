/* This file writes results and studies as a comment for GitHub. */
#include "report/markdown.h"

#include "base/shell.h"
#include "base/text.h"
#include "report/grid.h"
#include "report/markdown_text.h"
#include "report/wording.h"

#define OUTPUT_LINES 25
#define MOST_CASES 100 /* GitHub limits the length of a comment. */

static void add_grid_row(GString *out, const GridRow *row)
{
    g_string_append_printf(out, "| %s |", row->label);
    STRV_EACH (value, row->values)
        markdown_cell(out, *value);
    g_string_append_printf(out, " **%s** |", grid_verdict(row));
    markdown_cell(out, row->detail);
    g_string_append_c(out, '\n');
}

void markdown_add_matrix(GString *out, const Comparison *comparison)
{
    g_autoptr(Grid) grid = grid_new(comparison);
    STRV_EACH (finding, grid->findings)
        markdown_sentence(out, *finding);
    STRV_EACH (warning, comparison->warnings)
        markdown_sentence(out, *warning);
    g_string_append(out, "| |");
    STRV_EACH (heading, grid->headings)
        markdown_cell(out, *heading);
    g_string_append(out, " verdict | |\n|---|---|---|");
    STRV_EACH (heading, grid->headings)
        g_string_append(out, "---|");
    g_string_append_c(out, '\n');
    ARRAY_EACH (GridRow, row, grid->rows)
        add_grid_row(out, row);
    g_string_append_c(out, '\n');
}

static void add_setup(GString *out, const Result *result)
{
    if (!result->setup->len)
        return;
    g_string_append(out, "| | CI | here | |\n|---|---|---|---|\n");
    ARRAY_EACH (Difference, row, result->setup) {
        g_string_append_c(out, '|');
        markdown_cell(out, row->factor);
        markdown_cell(out, row->ci);
        markdown_cell(out, row->local);
        if (result_row(result->differences, row->factor))
            g_string_append(out, " differs");
        g_string_append(out, " |\n");
    }
    g_string_append_c(out, '\n');
}

static void add_cases(GString *out, const TestResult *test)
{
    if (test->cases->len < 2)
        return;
    g_string_append_printf(
        out, "<details><summary>%u cases</summary>\n\n| case | verdict |\n|---|---|\n",
        test->cases->len);
    for (guint i = 0; i < MIN(test->cases->len, MOST_CASES); i++) {
        const CaseRow *row = test->cases->pdata[i];
        g_string_append_c(out, '|');
        markdown_cell(out, row->name);
        g_string_append_printf(out, " %s |\n", wording_verdict(row->verdict));
    }
    if (test->cases->len > MOST_CASES)
        g_string_append_printf(out, "| and %u more | |\n", test->cases->len - MOST_CASES);
    g_string_append(out, "\n</details>\n\n");
}

void markdown_add_result(GString *out, const Result *result)
{
    ARRAY_EACH (TestResult, test, result->tests) {
        g_autofree char *outcome = wording_outcome(test);
        g_string_append_printf(out, "**%s** ", wording_verdict(test->verdict));
        markdown_code(out, wording_test_name(test));
        g_string_append_printf(out, " %s\n\n", outcome);
        if (test->reason)
            markdown_sentence(out, test->reason);
        add_cases(out, test);
    }
    g_autofree char *rate = wording_rate(result);
    g_autofree char *baseline = wording_baseline(result);
    if (rate)
        markdown_sentence(out, rate);
    if (baseline)
        markdown_sentence(out, baseline);
    add_setup(out, result);
}

static void add_factors(GString *out, const char *label, const GPtrArray *factors)
{
    ARRAY_EACH (Setting, factor, factors) {
        g_string_append_printf(out, "| %s |", label);
        markdown_cell(out, factor->factor);
        markdown_cell(out, factor->value);
        g_string_append_c(out, '\n');
    }
}

void markdown_add_explanation(GString *out, const Explanation *explanation)
{
    markdown_sentence(out, text_or(explanation->finding, ""));
    g_autoptr(GString) rows = g_string_new(NULL);
    add_factors(rows, "**needed**", explanation->needed);
    add_factors(rows, "not needed", explanation->not_needed);
    add_factors(rows, "tried", explanation->tried);
    add_factors(rows, "undecided", explanation->undecided);
    if (rows->len)
        g_string_append_printf(out, "| | factor | value |\n|---|---|---|\n%s\n", rows->str);
}

void markdown_add_bisection(GString *out, const Bisection *bisection)
{
    if (!bisection->first_bad)
        markdown_sentence(out, text_or(bisection->reason, "The first bad commit was not found."));
    markdown_item(out, "First bad", bisection->first_bad);
    markdown_item(out, "Its subject", bisection->subject);
    STRV_EACH (suspect, bisection->range)
        markdown_item(out, "May be", *suspect);
    markdown_item(out, "Last good", bisection->last_good);
    g_string_append_c(out, '\n');
}

void markdown_add_output(GString *out, const TestResult *test)
{
    if (!test->reproductions && !test->other_failures)
        return;
    g_autofree char *end = text_last_lines(text_or(test->output, ""), OUTPUT_LINES);
    g_string_append(out, "Here:\n\n");
    markdown_block(out, "text", end);
}

void markdown_add_recipe(GString *out, const char *recipe, char *const *typed)
{
    g_string_append(out,
                    "To replay it, save the recipe below, or this whole text, as `recipe.yaml` "
                    "and run:\n\n");
    g_auto(GStrv) words = g_strdupv(WORDS("cirepro", "replay", "recipe.yaml"));
    strv_extend(&words, typed);
    g_autofree char *command = shell_join(words);
    markdown_block(out, "sh", command);
    g_string_append(out, "<details><summary>recipe.yaml</summary>\n\n");
    markdown_block(out, "yaml", recipe);
    g_string_append(out, "</details>\n");
}

static void add_failure(GString *out, const TestResult *test)
{
    g_autofree char *summary = failure_summary(&test->expected);
    g_string_append(out, "In CI, ");
    markdown_code(out, wording_test_name(test));
    g_string_append(out, ":\n\n");
    markdown_block(out, "text", text_or(test->expected.message, summary));
    markdown_add_output(out, test);
}

const Result *report_deciding_cell(const Comparison *comparison)
{
    const Result *deciding = comparison->cells->pdata[0];
    ARRAY_EACH (Result, cell, comparison->cells)
        if (verdict_outranks(cell->verdict, deciding->verdict))
            deciding = cell;
    return deciding;
}

char *report_markdown(const Comparison *comparison)
{
    GString *out = g_string_new(NULL);
    const Result *shown = report_deciding_cell(comparison);
    if (comparison->cells->len > 1)
        markdown_add_matrix(out, comparison);
    else
        markdown_add_result(out, shown);
    const TestResult *test = result_deciding_test(shown);
    if (test)
        add_failure(out, test);
    markdown_add_recipe(out, text_or(shown->recipe_as_run, text_or(shown->recipe, "")),
                        shown->typed);
    return g_string_free(out, FALSE);
}

static char *finish_with_recipe(GString *out, const Recipe *recipe)
{
    g_autofree char *text = recipe_dump(recipe);
    markdown_add_recipe(out, text, NULL);
    return g_string_free(out, FALSE);
}

char *report_explanation_markdown(const Explanation *explanation, const Recipe *recipe)
{
    GString *out = g_string_new(NULL);
    markdown_add_explanation(out, explanation);
    return finish_with_recipe(out, recipe);
}

char *report_bisection_markdown(const Bisection *bisection, const Recipe *recipe)
{
    GString *out = g_string_new(NULL);
    markdown_add_bisection(out, bisection);
    return finish_with_recipe(out, recipe);
}
