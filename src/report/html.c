/* One page with no script and nothing to fetch. A cell of the heat map links to its section,
 * which the style shows only while it is the target. */
#include "base/text.h"
#include "report/markup.h"
#include "report/report.h"
#include "report/wording.h"

static const unsigned char style[] = {
#include "report/page.css.inc"
    0};

/* The last factor gives the columns, and the others name the rows. */
typedef struct {
    const Comparison *comparison;
    GStrv row_factors;
    char *column_factor; /* NULL: one column */
    GStrv columns;
} HeatMap;

static const char *value_of(const Result *cell, const char *factor)
{
    return factor ? text_or(map_get(cell->factors, factor), "-") : "";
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

static void add_row(GString *out, const HeatMap *map, const Result *first)
{
    const GPtrArray *cells = map->comparison->cells;
    g_string_append(out, "<tr><td></td>");
    STRV_EACH (factor, map->row_factors)
        add_row_heading(out, value_of(first, *factor));
    STRV_EACH (column, map->columns) {
        g_string_append(out, "<td>");
        for (guint i = 0; i < cells->len; i++) {
            const Result *cell = cells->pdata[i];
            if (!same_row(map, first, cell) ||
                !text_equal(value_of(cell, map->column_factor), *column))
                continue;
            markup_add(out, "<a class=\"cell %s\" href=\"#cell-%u\">%s",
                       verdict_names[cell->verdict], i + 1, wording_verdict(cell->verdict));
            if (cell->runs > 1)
                markup_add(out, " <small>%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT "</small>",
                           cell->reproductions, cell->runs);
            g_string_append(out, "</a>");
        }
        g_string_append(out, "</td>");
    }
    g_string_append(out, "</tr>\n");
}

static void add_heading_rows(GString *out, const HeatMap *map)
{
    g_string_append(out, "<thead><tr><td></td>");
    STRV_EACH (factor, map->row_factors)
        markup_add(out, "<th scope=\"col\">%s</th>", *factor);
    STRV_EACH (column, map->columns) {
        g_autofree char *value = wording_value(*column);
        markup_add(out, "<th scope=\"col\">%s%s%s</th>", text_or(map->column_factor, "verdict"),
                   map->column_factor ? ": " : "", value);
    }
    g_string_append(out, "</tr></thead>\n<tbody><tr><th scope=\"row\">CI</th>");
    STRV_EACH (factor, map->row_factors)
        add_row_heading(out, text_or(comparison_ci_value(map->comparison, *factor), "-"));
    const char *column =
        map->column_factor ? comparison_ci_value(map->comparison, map->column_factor) : NULL;
    g_autofree char *value = wording_value(text_or(column, ""));
    markup_add(
        out,
        "<td colspan=\"%u\"><span class=\"cell reproduced\">FAILED <small>%s</small></span></td></tr>\n",
        strv_count(map->columns), value);
}

static void add_heat_map(GString *out, const Comparison *comparison)
{
    g_auto(GStrv) factors = comparison_factors(comparison);
    guint count = strv_count(factors);
    g_autofree char *column_factor = count > 1 ? g_steal_pointer(&factors[count - 1]) : NULL;
    g_auto(GStrv) columns = NULL;
    ARRAY_EACH (Result, cell, comparison->cells)
        strv_add_once(&columns, value_of(cell, column_factor));
    HeatMap map = {comparison, factors, column_factor, columns};
    g_string_append(out, "<div class=\"wide\"><table class=\"map\">");
    add_heading_rows(out, &map);
    for (guint i = 0; i < comparison->cells->len; i++) {
        guint earlier = 0;
        while (!same_row(&map, comparison->cells->pdata[earlier], comparison->cells->pdata[i]))
            earlier++;
        if (earlier == i)
            add_row(out, &map, comparison->cells->pdata[i]);
    }
    g_string_append(out, "</tbody></table></div>\n");
}

static void add_test(GString *out, const TestResult *test)
{
    g_autofree char *outcome = wording_outcome(test);
    g_autofree char *expected = failure_summary(&test->expected);
    g_autofree char *observed = failure_summary(&test->observed);
    markup_add(out, "<h3><code>%s</code> %s</h3>\n<dl><dt>In CI</dt><dd><code>%s</code></dd>",
               wording_test_name(test), outcome, expected);
    if (test->reproductions || test->other_failures)
        markup_add(out, "<dt>Here</dt><dd><code>%s</code></dd>", observed);
    if (test->reason)
        markup_add(out, "<dt>Reason</dt><dd>%s</dd>", test->reason);
    g_string_append(out, "</dl>\n");
    if (test->output && *test->output)
        markup_add(out, "<pre tabindex=\"0\">%s</pre>\n", test->output);
}

static void add_section(GString *out, const Result *cell, guint number, bool alone)
{
    g_autofree char *factors = strv_join(", ", cell->factors);
    g_autofree char *rate = wording_rate(cell);
    g_autofree char *baseline = wording_baseline(cell);
    markup_add(
        out, "<section id=\"cell-%u\" class=\"%s\" tabindex=\"-1\"><h2>%s <small>%s</small></h2>\n",
        number, alone ? "alone" : "", wording_verdict(cell->verdict), factors);
    if (rate)
        markup_add(out, "<p>%s</p>\n", rate);
    if (baseline)
        markup_add(out, "<p>%s</p>\n", baseline);
    if (cell->differences->len)
        g_string_append(
            out, "<div class=\"wide\"><table><tr><th>Differs</th><th>CI</th><th>Here</th></tr>\n");
    ARRAY_EACH (Difference, row, cell->differences) {
        g_autofree char *ci = wording_value(row->ci);
        g_autofree char *local = wording_value(row->local);
        markup_add(out, "<tr><th scope=\"row\">%s</th><td>%s</td><td>%s</td></tr>\n", row->factor,
                   ci, local);
    }
    if (cell->differences->len)
        g_string_append(out, "</table></div>\n");
    ARRAY_EACH (TestResult, test, cell->tests)
        add_test(out, test);
    g_string_append(out, alone ? "</section>\n" : "<a href=\"#top\">Close</a></section>\n");
}

char *report_html(const Comparison *comparison)
{
    const TestResult *test = result_deciding_test(comparison->cells->pdata[0]);
    const char *title = test ? wording_test_name(test) : "cirepro";
    GString *out = g_string_new(
        "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
        "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n");
    markup_add(out, "<title>%s</title>\n", title);
    g_string_append_printf(out, "<style>\n%s</style>\n", (const char *)style);
    markup_add(out, "<main id=\"top\"><h1>%s</h1>\n<p class=\"finding\">%s</p>\n", title,
               comparison->finding);
    STRV_EACH (warning, comparison->warnings)
        markup_add(out, "<p><strong>Warning:</strong> %s.</p>\n", *warning);
    add_heat_map(out, comparison);
    if (comparison->cells->len > 1)
        g_string_append(
            out,
            "<p class=\"hint\">Open a cell for its signature, its differences from CI and its output.</p>\n");
    for (guint i = 0; i < comparison->cells->len; i++)
        add_section(out, comparison->cells->pdata[i], i + 1, comparison->cells->len == 1);
    return g_string_free(g_string_append(out, "</main></html>\n"), FALSE);
}
