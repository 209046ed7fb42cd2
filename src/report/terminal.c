/* Shows results and studies in a terminal. */
#include "base/shell.h"
#include "base/text.h"
#include "recipe/factor.h"
#include "report/grid.h"
#include "report/report.h"
#include "report/table.h"
#include "report/wording.h"

#define TESTS_IN_FULL 10
#define CASES_PER_VERDICT 5
#define MOST_CONDITIONS 24

static void print_input(const char *input)
{
    if (!input)
        return;
    g_autofree char *indented = text_replace(input, "\n", "\n                               ");
    output(stdout, "          FileCheck was given: %s\n", indented);
}

static void print_cases_with(const GPtrArray *cases, Verdict verdict)
{
    guint count = 0;
    ARRAY_EACH (CaseRow, row, cases) {
        if (row->verdict != verdict)
            continue;
        if (count < CASES_PER_VERDICT)
            output(stdout, "  case    %-17s  %s\n", verdict_names[verdict], row->name);
        count++;
    }
    if (count > CASES_PER_VERDICT)
        output(stdout, "  case    %-17s  and %u more\n", verdict_names[verdict],
               count - CASES_PER_VERDICT);
}

/* A single case says no more than its test does. */
static void print_cases(const GPtrArray *cases)
{
    if (cases->len < 2)
        return;
    print_cases_with(cases, VERDICT_REPRODUCED);
    print_cases_with(cases, VERDICT_DIFFERENT);
    print_cases_with(cases, VERDICT_INCONCLUSIVE);
    print_cases_with(cases, VERDICT_NOT_REPRODUCED);
}

static void print_doubts(char *const *doubts)
{
    output(stdout, "  reason  it passed, but\n");
    STRV_EACH (doubt, doubts)
        output(stdout, "          - %s\n", *doubt);
}

static void print_test(const TestResult *test, bool in_full)
{
    g_autofree char *outcome = wording_outcome(test);
    g_autofree char *expected = failure_summary(&test->expected);
    g_autofree char *observed = failure_summary(&test->observed);
    output_styled(stdout, wording_style(test->verdict), wording_verdict(test->verdict));
    output(stdout, "  %s %s\n", wording_test_name(test), outcome);
    if (!in_full)
        return;
    output(stdout, "  in CI   %s", expected);
    if (test->expected.fault.line)
        output(stdout, "  (log line %" G_GINT64_FORMAT ")", test->expected.fault.line);
    output(stdout, "\n");
    print_input(test->expected.fault.input);
    if (test->verdict == VERDICT_REPRODUCED || test->verdict == VERDICT_DIFFERENT) {
        output(stdout, "  here    %s\n", observed);
        print_input(test->observed.fault.input);
    }
    if (test->doubted_passes && strv_count(test->doubts) > 1)
        print_doubts(test->doubts);
    else if (test->reason && test->verdict == VERDICT_INCONCLUSIVE)
        output(stdout, "  reason  %s\n", test->reason);
    else if (test->reason)
        output(stdout, "  note    %s\n", test->reason);
    print_cases(test->cases);
}

/* Prints a table of CI against here. Where only some rows differ, `differing` has those, and the
 * table tells them from the rest. */
static void print_differences(const GPtrArray *rows, const GPtrArray *differing)
{
    g_autoptr(Table) table = table_new();
    table_row(table, STYLE_BOLD, WORDS("", "CI", "here"));
    ARRAY_EACH (Difference, row, rows) {
        bool is_marked = differing && result_row(differing, row->factor);
        g_autofree char *ci = wording_value(row->ci);
        g_autofree char *local = wording_value(row->local);
        if (differing && !is_marked && text_equal(row->ci, row->local))
            text_set(&local, "same");
        STRV_EACH (text, WORDS(row->factor, ci, local))
            table_add(table, STYLE_PLAIN, *text);
        if (is_marked)
            table_add(table, STYLE_YELLOW, "differs");
        table_end_row(table);
    }
    table_print(table, "  ");
}

void report_result(const Result *result)
{
    const TestResult *deciding = result_deciding_test(result);
    if (deciding)
        print_test(deciding, true);
    else
        output(stdout, "%s  %s\n", wording_verdict(result->verdict), text_or(result->reason, ""));
    g_autofree char *rate = wording_rate(result);
    g_autofree char *baseline = wording_baseline(result);
    if (rate)
        output(stdout, "  %s\n", rate);
    if (baseline)
        output(stdout, "  %s\n", baseline);
    ARRAY_EACH (TestResult, test, result->tests)
        if (test != deciding)
            print_test(test, result->tests->len <= TESTS_IN_FULL);
    if (result->setup->len) {
        output(stdout, "\n");
        print_differences(result->setup, result->differences);
    }
    if (!deciding)
        return;
    g_autofree char *next = wording_next_step(result);
    output(stdout, "\n");
    STRV_EACH (note, result->notes)
        output(stdout, "  Note: %s.\n", *note);
    output(stdout, "  Next: %s\n", next);
    if (result->directory)
        output(stdout, "  Saved: %s/result.json\n", result->directory);
}

/* The names of two tests may differ only at their ends, so none may be cut to fit a column. */
static bool names_need_own_lines(const Grid *grid)
{
    ARRAY_EACH (GridRow, row, grid->rows)
        if (grid->names_tests && g_utf8_strlen(row->values[0], -1) > TABLE_WIDEST_COLUMN)
            return true;
    return false;
}

static void add_grid_row(Table *table, const GridRow *row, guint first_value)
{
    table_add(table, row->is_ci ? STYLE_BOLD : STYLE_PLAIN, row->label);
    for (guint i = first_value; i < strv_count(row->values); i++)
        table_add(table, STYLE_PLAIN, row->values[i]);
    table_add(table, wording_style(row->verdict), grid_verdict(row));
    table_row(table, STYLE_PLAIN, WORDS(row->detail));
}

static void add_grid(Table *table, const Grid *grid)
{
    bool names_are_titles = names_need_own_lines(grid);
    guint first_value = names_are_titles ? 1 : 0;
    table_add(table, STYLE_PLAIN, "");
    for (guint i = first_value; i < strv_count(grid->headings); i++)
        table_add(table, STYLE_BOLD, grid->headings[i]);
    table_row(table, STYLE_BOLD, WORDS("verdict"));
    ARRAY_EACH (GridRow, row, grid->rows) {
        if (names_are_titles && row->is_ci)
            table_row(table, STYLE_BOLD, WORDS(row->values[0]));
        add_grid_row(table, row, first_value);
    }
}

void report_comparison(const Comparison *comparison)
{
    g_autoptr(Grid) grid = grid_new(comparison);
    g_autoptr(Table) table = table_new();
    add_grid(table, grid);
    table_print(table, "");
    output(stdout, "\n");
    STRV_EACH (finding, grid->findings)
        output(stdout, "%s\n", *finding);
    if (grid->rests_on_single_runs)
        output(stdout, "Note: a flaky test can pass once by luck; --repeat would rule that out.\n");
    STRV_EACH (warning, comparison->warnings)
        output(stdout, "Warning: %s.\n", *warning);
}

static void add_settings(Table *table, const char *label, Style style, const GPtrArray *settings,
                         guint most)
{
    for (guint i = 0; i < MIN(settings->len, most); i++) {
        const Setting *setting = settings->pdata[i];
        table_add(table, style, label);
        table_row(table, STYLE_PLAIN, WORDS(setting->factor, setting->value, setting->reason));
    }
    if (settings->len <= most)
        return;
    g_autofree char *rest = g_strdup_printf("and %u more", settings->len - most);
    table_row(table, STYLE_PLAIN, WORDS("", "", rest));
}

void report_explanation(const Explanation *explanation)
{
    output_styled(stdout, STYLE_BOLD, explanation->finding);
    output(stdout, "\n\n");
    g_autoptr(Table) table = table_new();
    add_settings(table, "needed", STYLE_RED, explanation->needed, G_MAXUINT);
    add_settings(table, "not needed", STYLE_PLAIN, explanation->not_needed, G_MAXUINT);
    add_settings(table, "tried", STYLE_PLAIN, explanation->tried, G_MAXUINT);
    add_settings(table, "undecided", STYLE_YELLOW, explanation->undecided, G_MAXUINT);
    table_print(table, "  ");
    if (explanation->remaining->len) {
        output(stdout, "\n  What still differs from CI, the likeliest cause first:\n");
        print_differences(explanation->remaining, NULL);
    }
    if (explanation->recipe)
        output(stdout, "\n  Reduced recipe: %s\n", explanation->recipe);
}

void report_provocation(const Provocation *provocation)
{
    output(stdout, "%s\n", provocation->test);
    output_styled(stdout, STYLE_BOLD, provocation->finding);
    output(stdout, "\n\n");
    g_autoptr(Table) table = table_new();
    add_settings(table, "found", STYLE_RED, provocation->conditions, MOST_CONDITIONS);
    add_settings(table, "tried", STYLE_PLAIN, provocation->tried, MOST_CONDITIONS);
    add_settings(table, "not tried", STYLE_YELLOW, provocation->untried, MOST_CONDITIONS);
    table_print(table, "  ");

    if (!provocation->recipe) {
        output(stdout, "\nNext: `cirepro explain` ranks what still differs from CI.\n");
        return;
    }
    g_autofree char *recipe = shell_quote(provocation->recipe);
    gint64 passes = provocation->runs_to_trust_fix;
    output(stdout,
           "\n  Believe a fix after %" G_GINT64_FORMAT " run%s in a row without the failure.\n",
           passes, text_plural(passes));
    output(stdout, "\nNext: `cirepro replay %s` does that, under these conditions.\n", recipe);
}

static void print_steps(const GPtrArray *steps)
{
    g_autoptr(Table) table = table_new();
    ARRAY_EACH (BisectStep, step, steps) {
        g_autofree char *name = wording_value(step->candidate);
        g_autofree char *detail = g_strdup_printf(
            "failed %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT, step->reproductions, step->runs);
        if (step->mark == MARK_SKIP)
            text_set(&detail, step->reason);
        table_row(table, STYLE_PLAIN, WORDS(bisect_mark_names[step->mark], name, detail));
    }
    output(stdout, "\n");
    table_print(table, "  ");
}

void report_bisection(const Bisection *bisection)
{
    if (bisection->first_bad) {
        g_autofree char *culprit = g_strjoin("  ", bisection->first_bad, bisection->subject, NULL);
        output_styled(stdout, STYLE_RED, "FIRST BAD");
        output(stdout, "  %s\n", culprit);
    } else {
        output_styled(stdout, STYLE_YELLOW, "NOT FOUND");
        output(stdout, "  %s\n", bisection->reason);
    }
    g_autofree char *fault = failure_summary(&bisection->held);
    if (bisection->held.what.name)
        output(stdout, "  for        %s, %s\n", bisection->held.what.name, fault);
    STRV_EACH (earlier, bisection->reverted)
        output(stdout, "  reverted   %s brought it too, and was undone\n", *earlier);
    STRV_EACH (suspect, bisection->range)
        output(stdout, "  may be     %s\n", *suspect);
    if (bisection->last_good)
        output(stdout, "  last good  %s\n", bisection->last_good);
    if (bisection->last_good && test_phase(&bisection->held.what) == PHASE_TEST)
        output(stdout,
               "  Each good step passed %" G_GINT64_FORMAT
               " runs, for %g%% confidence in the whole.\n",
               bisection->runs_per_step, 100 * bisection->confidence);
    print_steps(bisection->steps);
}
