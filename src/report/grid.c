#include "report/grid.h"

#include "base/text.h"
#include "report/groups.h"
#include "report/wording.h"

/* Past this many groups, one is shown only if its verdicts are unlike those of every one before. */
#define GROUPS_IN_FULL 20

typedef struct {
    Grid *grid;
    const Comparison *whole;
    const Groups *groups;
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
    g_free(grid->total);
    g_strfreev(grid->headings);
    g_ptr_array_unref(grid->rows);
    g_strfreev(grid->findings);
    g_free(grid);
}

const char *grid_verdict(const GridRow *row)
{
    return row->is_ci ? "FAILED" : wording_verdict(row->verdict);
}

static GridRow *add_row(const Layout *layout, const char *names)
{
    GridRow *row = g_new0(GridRow, 1);
    if (layout->grid->names_tests)
        strv_add(&row->values, names);
    g_ptr_array_add(layout->grid->rows, row);
    return row;
}

static GridRow *add_ci_row(const Layout *layout, const char *names)
{
    GridRow *row = add_row(layout, names);
    row->label = g_strdup("CI");
    row->is_ci = true;
    row->verdict = VERDICT_REPRODUCED;
    STRV_EACH (factor, layout->factors)
        strv_take(&row->values,
                  wording_value(text_or(comparison_ci_value(layout->whole, *factor), "-")));
    return row;
}

static void add_cell_row(const Layout *layout, const TestView *view, const char *names, guint index)
{
    const Result *cell = view->comparison->cells->pdata[index];
    GridRow *row = add_row(layout, names);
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

static void add_group(const Layout *layout, const Group *group)
{
    const TestView *view = group->members->pdata[0];
    g_autofree char *names = group_names(layout->groups, group);
    GridRow *in_ci = add_ci_row(layout, names);
    in_ci->detail = view->test ? group_cause(layout->groups, group) : g_strdup("");
    for (guint i = 0; i < view->comparison->cells->len; i++)
        add_cell_row(layout, view, names, i);
    layout->grid->rests_on_single_runs |= rests_on_single_runs(view->comparison);
}

static char *pattern_of(const TestView *view, bool with_details)
{
    GString *pattern = g_string_new(NULL);
    for (guint i = 0; i < view->numbers->len; i++) {
        const Result *cell = view->comparison->cells->pdata[i];
        g_autofree char *detail = with_details ? wording_cell(cell) : g_strdup("");
        g_string_append_printf(pattern, "%u=%s %s\n", g_array_index(view->numbers, guint, i),
                               verdict_names[cell->verdict], detail);
    }
    return g_string_free(pattern, FALSE);
}

static Traits traits_of(const void *member)
{
    static const Test no_test;
    const TestView *view = member;
    if (!view->test)
        return (Traits){"", &no_test};
    return (Traits){wording_test_name(view->test), &view->test->expected.what,
                    &view->test->expected, pattern_of(view, true)};
}

static void add_findings(Grid *grid, const GPtrArray *views)
{
    g_autoptr(Groups) groups = groups_by_finding(views);
    ARRAY_EACH (Group, group, groups->list) {
        const TestView *view = group->members->pdata[0];
        g_autofree char *subject = group_subject(groups, group);
        strv_addf(&grid->findings, "%s: %s", subject, view->comparison->finding);
    }
}

Grid *grid_new(const Comparison *comparison)
{
    Grid *grid = g_new0(Grid, 1);
    grid->rows = g_ptr_array_new_with_free_func(row_free);
    g_autoptr(GPtrArray) views = comparison_by_test(comparison);
    g_autoptr(Groups) groups = groups_new(views, traits_of);
    g_auto(GStrv) factors = comparison_factors(comparison);
    Layout layout = {grid, comparison, groups, factors};
    grid->names_tests = views->len > 1;
    if (grid->names_tests) {
        g_autoptr(Groups) causes = groups_by_cause_in_ci(views);
        grid->total = groups_total(causes);
        strv_add(&grid->headings, "test");
        add_findings(grid, views);
    } else {
        strv_add(&grid->findings, comparison->finding);
    }
    strv_extend(&grid->headings, factors);

    g_autoptr(GHashTable) patterns = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint left_out = 0;
    for (guint i = 0; i < groups->list->len; i++) {
        const Group *group = groups->list->pdata[i];
        bool is_unlike_the_rest =
            g_hash_table_add(patterns, pattern_of(group->members->pdata[0], false));
        if (i < GROUPS_IN_FULL || is_unlike_the_rest)
            add_group(&layout, group);
        else
            left_out += group->members->len;
    }
    if (left_out)
        strv_addf(&grid->findings,
                  "Left out: %u test%s with the same verdicts as one above; --html shows all.",
                  left_out, text_plural(left_out));
    return grid;
}
