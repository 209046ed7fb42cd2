/* Writes one page with no script and nothing to fetch. A cell of the heat map links to
 * its section, which the style shows only while it is the target. */
#include "base/text.h"
#include "report/cause.h"
#include "report/groups.h"
#include "report/markup.h"
#include "report/report.h"
#include "report/scrubber.h"
#include "report/wording.h"

static const unsigned char style[] = {
#include "report/page.css.inc"
    0};

/* The last factor gives the columns. The tests, if there are several, and the other factors name
 * the rows, which are grouped by the cause in CI. */
typedef struct {
    const Comparison *whole;
    const Groups *causes; /* NULL for one test */
    GStrv row_factors;
    char *column_factor; /* NULL when there is only one column */
    GStrv columns;
} HeatMap;

static const char *value_of(const Result *cell, const char *factor)
{
    if (!factor)
        return "";
    return text_or(map_get(cell->factors, factor), "-");
}

static bool same_row(const HeatMap *map, const Result *a, const Result *b)
{
    STRV_EACH (factor, map->row_factors)
        if (!text_equal(value_of(a, *factor), value_of(b, *factor)))
            return false;
    return true;
}

static void add_row_heading(GString *out, const char *text)
{
    g_autofree char *value = wording_value(text);
    markup_add(out, "<th scope=\"row\">%s</th>", value);
}

static void add_name(GString *out, const Names *names, const TestResult *test)
{
    const char *name = wording_test_name(test);
    if (names->are_long)
        markup_add(out, "<span title=\"%s\">%s</span>", name, names_short(names, name));
    else
        markup_add(out, "%s", name);
}

static void add_link(GString *out, const Result *cell, guint number)
{
    markup_add(out, "<a class=\"cell %s\" href=\"#cell-%u\">%s", verdict_names[cell->verdict],
               number, wording_verdict(cell->verdict));
    if (cell->runs > 1)
        markup_add(out, " <small>%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT "</small>",
                   cell->reproductions, cell->runs);
    g_string_append(out, "</a>");
}

static void add_row(GString *out, const HeatMap *map, const TestView *view, const Result *first)
{
    const GPtrArray *cells = view->comparison->cells;
    g_string_append(out, "<tr>");
    if (map->causes && !strv_count(map->row_factors)) {
        g_string_append(out, "<th scope=\"row\">");
        add_name(out, map->causes->names, view->test);
        g_string_append(out, "</th>");
    } else {
        g_string_append(out, "<td></td>");
    }
    STRV_EACH (factor, map->row_factors)
        add_row_heading(out, value_of(first, *factor));
    STRV_EACH (column, map->columns) {
        g_string_append(out, "<td>");
        for (guint i = 0; i < cells->len; i++) {
            const Result *cell = cells->pdata[i];
            if (same_row(map, first, cell) &&
                text_equal(value_of(cell, map->column_factor), *column))
                add_link(out, cell, g_array_index(view->numbers, guint, i));
        }
        g_string_append(out, "</td>");
    }
    g_string_append(out, "</tr>\n");
}

static bool starts_a_row(const HeatMap *map, const GPtrArray *cells, guint index)
{
    for (guint earlier = 0; earlier < index; earlier++)
        if (same_row(map, cells->pdata[earlier], cells->pdata[index]))
            return false;
    return true;
}

static void start_wide_row(GString *out, const HeatMap *map, const char *kind)
{
    markup_add(out, "<tr><th class=\"%s\" scope=\"rowgroup\" colspan=\"%u\">", kind,
               1 + strv_count(map->row_factors) + strv_count(map->columns));
}

static void add_rows_of_test(GString *out, const HeatMap *map, const TestView *view)
{
    const GPtrArray *cells = view->comparison->cells;
    if (map->causes && strv_count(map->row_factors)) {
        start_wide_row(out, map, "test");
        add_name(out, map->causes->names, view->test);
        g_string_append(out, "</th></tr>\n");
    }
    for (guint i = 0; i < cells->len; i++)
        if (starts_a_row(map, cells, i))
            add_row(out, map, view, cells->pdata[i]);
}

static void add_rows_of_causes(GString *out, const HeatMap *map)
{
    ARRAY_EACH (Group, group, map->causes->list) {
        g_autofree char *cause = group_cause(map->causes, group);
        start_wide_row(out, map, "cause");
        markup_add(out, "%s</th></tr>\n", cause);
        ARRAY_EACH (TestView, view, group->members)
            add_rows_of_test(out, map, view);
    }
}

static void add_column_headings(GString *out, const HeatMap *map)
{
    g_string_append(out, "<thead>");
    if (map->column_factor)
        markup_add(out,
                   "<tr><td colspan=\"%u\"></td><th scope=\"colgroup\" colspan=\"%u\">%s</th></tr>",
                   1 + strv_count(map->row_factors), strv_count(map->columns), map->column_factor);
    g_string_append(out, "<tr><td></td>");
    STRV_EACH (factor, map->row_factors)
        markup_add(out, "<th scope=\"col\">%s</th>", *factor);
    STRV_EACH (column, map->columns) {
        g_autofree char *value = wording_value(*column);
        markup_add(out, "<th scope=\"col\">%s</th>", map->column_factor ? value : "verdict");
    }
    g_string_append(out, "</tr></thead>\n");
}

static void add_ci_row(GString *out, const HeatMap *map)
{
    g_string_append(out, "<tr><th scope=\"row\">CI</th>");
    STRV_EACH (factor, map->row_factors)
        add_row_heading(out, text_or(comparison_ci_value(map->whole, *factor), "-"));
    const char *column = NULL;
    if (map->column_factor)
        column = comparison_ci_value(map->whole, map->column_factor);
    g_autofree char *value = wording_value(text_or(column, ""));
    markup_add(out,
               "<td colspan=\"%u\"><span class=\"cell reproduced\">FAILED <small>%s</small></span>"
               "</td></tr>\n",
               strv_count(map->columns), value);
}

static void add_heat_map(GString *out, const Comparison *comparison, const GPtrArray *views,
                         const Groups *causes)
{
    g_auto(GStrv) factors = comparison_factors(comparison);
    guint count = strv_count(factors);

    g_autofree char *column_factor = NULL;
    if (count > 1 || (count == 1 && causes))
        column_factor = g_steal_pointer(&factors[count - 1]);
    g_auto(GStrv) columns = NULL;
    ARRAY_EACH (Result, cell, comparison->cells)
        strv_add_once(&columns, value_of(cell, column_factor));
    HeatMap map = {comparison, causes, factors, column_factor, columns};
    markup_add(out, "<div class=\"wide\"><table class=\"map%s\">", causes ? " dense" : "");
    add_column_headings(out, &map);
    g_string_append(out, "<tbody>");
    add_ci_row(out, &map);
    if (causes)
        add_rows_of_causes(out, &map);
    else
        add_rows_of_test(out, &map, views->pdata[0]);
    g_string_append(out, "</tbody></table></div>\n");
}

static void add_details(GString *out, const TestResult *test)
{
    g_autofree char *expected = cause_with_place(&test->expected, test->test);
    g_autofree char *observed = cause_with_place(&test->observed, test->test);
    g_autofree char *cases = names_of_cases(&test->observed, test->test);
    markup_add(out, "<dl><dt>In CI</dt><dd><code>%s</code></dd>", expected);
    if (wording_failed_here(test))
        markup_add(out, "<dt>Here</dt><dd><code>%s</code></dd>", observed);
    if (cases)
        markup_add(out, "<dt>Cases</dt><dd><code>%s</code></dd>", cases);
    if (test->reason)
        markup_add(out, "<dt>Reason</dt><dd>%s</dd>", test->reason);
    g_string_append(out, "</dl>\n");
    if (test->output && *test->output)
        markup_add(out, "<pre tabindex=\"0\">%s</pre>\n", test->output);
}

/* Of several tests, each is folded under its group. */
static void add_group(GString *out, const Groups *groups, const Group *group)
{
    const TestResult *first = group->members->pdata[0];
    g_autofree char *outcome = wording_outcome(first);
    if (groups->members == 1) {
        markup_add(out, "<h3><code>%s</code> %s</h3>\n",
                   names_short(groups->names, wording_test_name(first)), outcome);
        add_details(out, first);
        return;
    }
    g_autofree char *cause = group->failures->len ? group_cause(groups, group) : g_strdup("");
    markup_add(out, "<h3>%s <small>%s</small></h3>\n", wording_verdict(first->verdict), cause);
    ARRAY_EACH (TestResult, test, group->members) {
        g_string_append(out, "<details><summary><code>");
        add_name(out, groups->names, test);
        markup_add(out, "</code> %s</summary>\n", outcome);
        add_details(out, test);
        g_string_append(out, "</details>\n");
    }
}

static void add_differences(GString *out, const Result *cell)
{
    if (!cell->differences->len)
        return;
    g_string_append(
        out, "<div class=\"wide\"><table><tr><th>Differs</th><th>CI</th><th>Here</th></tr>\n");
    ARRAY_EACH (Difference, row, cell->differences) {
        g_autofree char *ci = wording_value(row->ci);
        g_autofree char *local = wording_value(row->local);
        markup_add(out, "<tr><th scope=\"row\">%s</th><td>%s</td><td>%s</td></tr>\n", row->factor,
                   ci, local);
    }
    g_string_append(out, "</table></div>\n");
}

static void add_section(GString *out, const Result *cell, guint number, bool alone)
{
    g_autofree char *factors = strv_join(", ", cell->factors);
    g_autofree char *rate = wording_rate(cell);
    g_autofree char *baseline = wording_baseline(cell);
    markup_add(out, "<section id=\"cell-%u\" class=\"%s\" tabindex=\"-1\">", number,
               alone ? "alone" : "");
    /* One verdict would be wrong for the tests that have another. */
    if (cell->tests->len > 1 && *factors)
        markup_add(out, "<h2>%s</h2>\n", factors);
    else
        markup_add(out, "<h2>%s <small>%s</small></h2>\n", wording_verdict(cell->verdict), factors);
    if (rate && cell->tests->len == 1)
        markup_add(out, "<p>%s</p>\n", rate);
    if (baseline)
        markup_add(out, "<p>%s</p>\n", baseline);
    add_differences(out, cell);
    g_autoptr(Groups) groups = groups_of_result(cell);
    ARRAY_EACH (Group, group, groups->list)
        add_group(out, groups, group);
    if (!alone)
        g_string_append(out, "<a href=\"#top\">Close</a>");
    g_string_append(out, "</section>\n");
}

static char *title_of(const TestView *only)
{
    return only->test ? name_shorten(wording_test_name(only->test)) : g_strdup("cirepro");
}

static void add_findings_of_tests(GString *out, const GPtrArray *views)
{
    g_autoptr(Groups) groups = groups_by_finding(views);
    g_string_append(out, "<dl class=\"findings\">\n");
    ARRAY_EACH (Group, group, groups->list) {
        const TestView *view = group->members->pdata[0];
        g_autofree char *subject = group_subject(groups, group);
        markup_add(out, "<dt>%s</dt><dd>%s</dd>\n", subject, view->comparison->finding);
    }
    g_string_append(out, "</dl>\n");
}

char *report_html(const Comparison *found)
{
    g_autoptr(Scrubber) scrubber = scrubber_new();
    g_autoptr(Comparison) comparison = scrubber_copy(scrubber, &comparison_schema, found);
    g_autoptr(GPtrArray) views = comparison_by_test(comparison);
    g_autoptr(Groups) causes = views->len > 1 ? groups_by_cause_in_ci(views) : NULL;
    g_autofree char *title = causes ? groups_total(causes) : title_of(views->pdata[0]);
    bool alone = comparison->cells->len == 1;
    GString *out =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    markup_add(out, "<title>%s</title>\n", title);
    g_string_append_printf(out, "<style>\n%s</style>\n", (const char *)style);
    markup_add(out, "<main id=\"top\"><h1>%s</h1>\n", title);
    if (!causes)
        markup_add(out, "<p class=\"finding\">%s</p>\n", comparison->finding);
    else if (!alone)
        add_findings_of_tests(out, views);
    STRV_EACH (warning, comparison->warnings)
        markup_add(out, "<p><strong>Warning:</strong> %s.</p>\n", *warning);
    add_heat_map(out, comparison, views, causes);
    if (!alone)
        g_string_append(out, "<p class=\"hint\">Open a cell for its failure, its differences from "
                             "CI and its output.</p>\n");

    for (guint i = 0; i < comparison->cells->len; i++)
        add_section(out, comparison->cells->pdata[i], i + 1, alone);
    return g_string_free(g_string_append(out, "</main></html>\n"), FALSE);
}
