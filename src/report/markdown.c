/* Writes results and studies as a comment for GitHub. */
#include "report/markdown.h"

#include "base/limits.h"
#include "base/shell.h"
#include "base/text.h"
#include "report/cause.h"
#include "report/differences.h"
#include "report/grid.h"
#include "report/groups.h"
#include "report/markdown_text.h"
#include "report/scrubber.h"
#include "report/wording.h"

#define OUTPUT_LINES 25
#define MOST_CASES 100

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
    if (grid->total)
        markdown_sentence(out, grid->total);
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
    g_autoptr(GPtrArray) rows = differences_shown(result);
    g_autofree char *same = differences_absent(result);
    if (same)
        markdown_sentence(out, same);
    if (!rows->len)
        return;
    g_string_append(out, "| | CI | here |\n|---|---|---|\n");
    ARRAY_EACH (Difference, row, rows) {
        g_string_append_c(out, '|');
        markdown_cell(out, row->factor);
        markdown_cell(out, row->ci);
        markdown_cell(out, row->local);
        g_string_append_c(out, '\n');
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

static void add_group(GString *out, const Groups *groups, const Group *group)
{
    const TestResult *test = group->members->pdata[0];
    g_autofree char *names = group_names(groups, group);
    g_autofree char *outcome = wording_outcome(test);
    g_string_append_printf(out, "**%s** ", wording_verdict(test->verdict));
    markdown_code(out, names);
    g_string_append_printf(out, " %s", outcome);
    if (group->failures->len) {
        g_autofree char *cause = group_cause(groups, group);
        g_string_append(out, ": ");
        markdown_code(out, cause);
    }
    g_string_append(out, "\n\n");
    if (test->reason)
        markdown_sentence(out, test->reason);
    if (group->members->len == 1)
        add_cases(out, test);
}

void markdown_add_result(GString *out, const Result *result)
{
    g_autoptr(Groups) groups = groups_of_result(result);
    g_autofree char *total = wording_total(result, groups->noun);
    if (groups->members > 1)
        g_string_append_printf(out, "**%s** %s\n\n", wording_verdict(result->verdict), total);
    ARRAY_EACH (Group, group, groups->list)
        add_group(out, groups, group);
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

static void write_recipe(GString *out, const Recipe *recipe, guint left_out, char *const *typed)
{
    g_string_assign(out,
                    "To replay it, save the recipe below, or this whole text, as `recipe.yaml` "
                    "and run:\n\n");
    g_auto(GStrv) words = g_strdupv(WORDS("cirepro", "replay", "recipe.yaml"));
    strv_extend(&words, typed);
    g_autofree char *command = shell_join(words);
    markdown_block(out, "sh", command);
    if (left_out)
        g_string_append_printf(out,
                               "To fit GitHub's limit, the recipe leaves out %u failure%s.\n\n",
                               left_out, text_plural(left_out));
    g_string_append(out, "<details><summary>recipe.yaml</summary>\n\n");
    g_autofree char *text = recipe_dump(recipe);
    g_autofree char *harmless = output_escape_quoted(text);
    markdown_block(out, "yaml", harmless);
    g_string_append(out, "</details>\n");
}

void markdown_add_recipe(GString *out, const Findings *findings, char *const *typed,
                         gsize other_bytes)
{
    const Recipe *recipe = findings->recipe;
    if (!recipe)
        return;
    const char *test = findings->failure ? findings->failure->what.name : NULL;
    gsize room = LIMIT_POST_BYTES - MIN(other_bytes, LIMIT_POST_BYTES / 3);
    g_autoptr(Recipe) kept = recipe_copy(recipe);
    GPtrArray *failures = kept->failures;
    g_autoptr(GString) text = g_string_new(NULL);
    write_recipe(text, kept, 0, typed);
    while (text->len > room && failures->len > 1) {
        guint count = (guint)MAX(failures->len * room / text->len, 1);
        for (guint i = count; i < failures->len; i++)
            if (test && text_equal(((const Failure *)failures->pdata[i])->what.name, test))
                g_ptr_array_insert(failures, 0, g_ptr_array_steal_index(failures, i));
        g_ptr_array_set_size(failures, (gint)count);
        write_recipe(text, kept, recipe->failures->len - count, typed);
    }
    if (text->len > room)
        g_string_assign(text, "The recipe is too long for GitHub; `cirepro recipe` writes it.\n");
    g_string_append(out, text->str);
}

static void add_failure(GString *out, const TestResult *test)
{
    g_autofree char *summary = cause_words(&test->expected);
    g_string_append(out, "In CI, ");
    markdown_code(out, wording_test_name(test));
    g_string_append(out, ":\n\n");
    markdown_block(out, "text", text_or(test->expected.fault.message, summary));
    markdown_add_output(out, test);
}

static const struct {
    const Schema *schema;
    size_t offset;
} finding_parts[] = {
    {&recipe_schema, offsetof(Findings, recipe)},
    {&overrides_schema, offsetof(Findings, overrides)},
    {&failure_schema, offsetof(Findings, failure)},
    {&result_schema, offsetof(Findings, result)},
    {&comparison_schema, offsetof(Findings, matrix)},
    {&explanation_schema, offsetof(Findings, explanation)},
    {&bisection_schema, offsetof(Findings, bisection)},
    {&triaged_failure_schema, offsetof(Findings, triaged)},
};

static void **part_of(Findings *findings, size_t index)
{
    return (void **)((char *)findings + finding_parts[index].offset);
}

ScrubbedFindings findings_scrub(const Findings *found)
{
    g_autoptr(Scrubber) scrubber = scrubber_new();
    Findings findings = *found;
    for (size_t i = 0; i < G_N_ELEMENTS(finding_parts); i++)
        scrubber_learn(scrubber, finding_parts[i].schema, *part_of(&findings, i));
    for (size_t i = 0; i < G_N_ELEMENTS(finding_parts); i++)
        *part_of(&findings, i) =
            scrubber_copy(scrubber, finding_parts[i].schema, *part_of(&findings, i));
    return findings;
}

void scrubbed_findings_clear(ScrubbedFindings *findings)
{
    for (size_t i = 0; i < G_N_ELEMENTS(finding_parts); i++)
        schema_free(finding_parts[i].schema, *part_of(findings, i));
}

char *report_comment(const Findings *found)
{
    g_auto(ScrubbedFindings) findings = findings_scrub(found);
    GString *out = g_string_new(NULL);
    if (findings.explanation)
        markdown_add_explanation(out, findings.explanation);
    else if (findings.bisection)
        markdown_add_bisection(out, findings.bisection);
    else if (findings.matrix)
        markdown_add_matrix(out, findings.matrix);
    else
        markdown_add_result(out, findings.result);
    if (findings.result && result_deciding_test(findings.result))
        add_failure(out, result_deciding_test(findings.result));

    g_autoptr(GString) ending = g_string_new(NULL);
    markdown_add_recipe(ending, &findings, findings.result ? findings.result->typed : NULL,
                        out->len);
    markdown_shorten(out, LIMIT_POST_BYTES - ending->len);
    return g_string_free(g_string_append(out, ending->str), FALSE);
}
