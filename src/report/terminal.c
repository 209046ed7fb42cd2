/* Shows studies in a terminal. */
#include "base/shell.h"
#include "base/text.h"
#include "failure/short_names.h"
#include "report/cause.h"
#include "report/differences.h"
#include "report/grid.h"
#include "report/paragraph.h"
#include "report/report.h"
#include "report/table.h"
#include "report/wording.h"

#define MOST_CONDITIONS 24
#define WIDEST_COLUMN_OF_NAMES 32

/* The cause in CI then goes above the names, and not in its row. */
static bool names_need_own_lines(const Grid *grid)
{
    ARRAY_EACH (GridRow, row, grid->rows)
        if (grid->names_tests && g_utf8_strlen(row->values[0], -1) > WIDEST_COLUMN_OF_NAMES)
            return true;
    return false;
}

static void add_grid_row(Table *table, const GridRow *row, guint first_value)
{
    table_add(table, row->is_ci ? STYLE_BOLD : STYLE_PLAIN, row->label);
    for (guint i = first_value; i < strv_count(row->values); i++)
        table_add(table, STYLE_PLAIN, row->values[i]);
    table_add(table, wording_style(row->verdict), grid_verdict(row));
    table_row(table, STYLE_PLAIN, WORDS(row->is_ci && first_value ? "" : row->detail));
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
        if (names_are_titles && row->is_ci) {
            table_row(table, STYLE_PLAIN, WORDS(""));
            table_row(table, STYLE_BOLD, WORDS(row->detail));
            table_row(table, STYLE_PLAIN, WORDS(row->values[0]));
        }
        add_grid_row(table, row, first_value);
    }
}

void report_comparison(const Comparison *comparison)
{
    g_autoptr(Grid) grid = grid_new(comparison);
    g_autoptr(Table) table = table_new();
    if (grid->total) {
        paragraph_print("", STYLE_BOLD, grid->total);
        output(stdout, "\n");
    }
    add_grid(table, grid);
    table_print(table, "");
    output(stdout, "\n");
    STRV_EACH (finding, grid->findings)
        paragraph_print("", STYLE_PLAIN, *finding);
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
    paragraph_print("", STYLE_BOLD, explanation->finding);
    output(stdout, "\n");
    g_autoptr(Table) table = table_new();
    add_settings(table, "needed", STYLE_RED, explanation->needed, G_MAXUINT);
    add_settings(table, "not needed", STYLE_PLAIN, explanation->not_needed, G_MAXUINT);
    add_settings(table, "tried", STYLE_PLAIN, explanation->tried, G_MAXUINT);
    add_settings(table, "undecided", STYLE_YELLOW, explanation->undecided, G_MAXUINT);
    table_print(table, "  ");
    if (explanation->remaining->len) {
        output(stdout, "\n  What still differs from CI, the likeliest cause first:\n");
        differences_print(explanation->remaining);
    }
    if (explanation->recipe)
        output(stdout, "\n  Reduced recipe: %s\n", explanation->recipe);
}

void report_provocation(const Provocation *provocation)
{
    g_autofree char *name = name_shorten(text_or(provocation->test, ""));
    output(stdout, "%s\n", name);
    paragraph_print("", STYLE_BOLD, provocation->finding);
    output(stdout, "\n");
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
        paragraph_headline(STYLE_RED, "FIRST BAD", culprit);
    } else {
        paragraph_headline(STYLE_YELLOW, "NOT FOUND", text_or(bisection->reason, ""));
    }
    if (bisection->held.what.name) {
        g_autofree char *name = name_shorten(bisection->held.what.name);
        g_autofree char *cause = cause_words(&bisection->held);
        g_autofree char *failure = g_strjoin(", ", name, cause, NULL);
        paragraph_print("  for        ", STYLE_PLAIN, failure);
    }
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
