#include "report/grid.h"

#include "base/text.h"
#include "report/wording.h"

/* Past this many tests, one is shown only if its verdicts are unlike those of every one before. */
#define TESTS_IN_FULL 20

typedef struct {
    Grid *grid;
    const Comparison *whole;
    GStrv factors;
} Layout;

static void row_free(void *data)
{
    GridRow *row = data;
    g_free(row->label);
    g_strfreev(row->values);
    g_free(row->detail);
    g_free(row);
}

void grid_free(Grid *grid)
{
    g_strfreev(grid->headings);
    g_ptr_array_unref(grid->rows);
    g_strfreev(grid->findings);
    g_free(grid);
}

const char *grid_verdict(const GridRow *row)
{
    return row->is_ci ? "FAILED" : wording_verdict(row->verdict);
}

static GridRow *add_row(const Layout *layout, const TestView *view)
{
    GridRow *row = g_new0(GridRow, 1);
    if (layout->grid->names_tests)
        strv_add(&row->values, wording_test_name(view->test));
    g_ptr_array_add(layout->grid->rows, row);
    return row;
}

static void add_ci_row(const Layout *layout, const TestView *view)
{
    GridRow *row = add_row(layout, view);
    row->label = g_strdup("CI");
    row->is_ci = true;
    row->verdict = VERDICT_REPRODUCED;
    STRV_EACH (factor, layout->factors)
        strv_take(&row->values,
                  wording_value(text_or(comparison_ci_value(layout->whole, *factor), "-")));
    row->detail = view->test ? failure_summary(&view->test->expected) : g_strdup("");
}

static void add_cell_row(const Layout *layout, const TestView *view, guint index)
{
    const Result *cell = view->comparison->cells->pdata[index];
    GridRow *row = add_row(layout, view);
    row->label = g_strdup_printf("%u", g_array_index(view->numbers, guint, index));
    row->verdict = cell->verdict;
    STRV_EACH (factor, layout->factors)
        strv_take(&row->values, wording_value(text_or(map_get(cell->factors, *factor), "-")));
    row->detail = wording_cell(cell);
}

static bool rests_on_single_runs(const Comparison *comparison)
{
    bool any_failed = false;
    bool any_passed_once = false;
    ARRAY_EACH (Result, cell, comparison->cells) {
        any_failed |= cell->verdict == VERDICT_REPRODUCED;
        any_passed_once |= cell->verdict == VERDICT_NOT_REPRODUCED && cell->runs == 1;
    }
    return any_failed && any_passed_once;
}

static void add_test(const Layout *layout, const TestView *view)
{
    Grid *grid = layout->grid;
    add_ci_row(layout, view);
    for (guint i = 0; i < view->comparison->cells->len; i++)
        add_cell_row(layout, view, i);
    if (layout->grid->names_tests)
        strv_addf(&grid->findings, "%s: %s", wording_test_name(view->test),
                  view->comparison->finding);
    else
        strv_add(&grid->findings, layout->whole->finding);
    grid->rests_on_single_runs |= rests_on_single_runs(view->comparison);
}

static char *pattern_of(const TestView *view)
{
    GString *pattern = g_string_new(NULL);
    for (guint i = 0; i < view->numbers->len; i++) {
        const Result *cell = view->comparison->cells->pdata[i];
        g_string_append_printf(pattern, "%u=%s ", g_array_index(view->numbers, guint, i),
                               verdict_names[cell->verdict]);
    }
    return g_string_free(pattern, FALSE);
}

Grid *grid_new(const Comparison *comparison)
{
    Grid *grid = g_new0(Grid, 1);
    grid->rows = g_ptr_array_new_with_free_func(row_free);
    g_autoptr(GPtrArray) views = comparison_by_test(comparison);
    g_auto(GStrv) factors = comparison_factors(comparison);
    Layout layout = {grid, comparison, factors};
    grid->names_tests = views->len > 1;
    if (grid->names_tests)
        strv_add(&grid->headings, "test");
    strv_extend(&grid->headings, factors);

    g_autoptr(GHashTable) patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint left_out = 0;
    for (guint i = 0; i < views->len; i++) {
        bool is_unlike_the_rest = g_hash_table_add(patterns, pattern_of(views->pdata[i]));
        if (i < TESTS_IN_FULL || is_unlike_the_rest)
            add_test(&layout, views->pdata[i]);
        else
            left_out++;
    }
    if (left_out)
        strv_addf(&grid->findings,
                  "Left out: %u test%s with the same verdicts as one above; --html shows all.",
                  left_out, text_plural(left_out));
    return grid;
}
