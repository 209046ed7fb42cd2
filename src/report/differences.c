#include "report/differences.h"

#include "base/text.h"
#include "report/paragraph.h"
#include "report/table.h"
#include "report/wording.h"

GPtrArray *differences_shown(const Result *result)
{
    GPtrArray *shown = g_ptr_array_new();
    ARRAY_EACH (Difference, row, result->setup)
        if (result_row(result->differences, row->factor) || (!row->ci && row->local))
            g_ptr_array_add(shown, row);
    return shown;
}

char *differences_absent(const Result *result)
{
    g_auto(GStrv) same = NULL;
    ARRAY_EACH (Difference, row, result->setup) {
        if (!row->ci || !text_equal(row->ci, row->local) ||
            result_row(result->differences, row->factor))
            continue;
        if (text_equal(row->factor, row_names[ROW_COMMIT]))
            strv_addf(&same, "%s %.12s", row->factor, row->ci);
        else
            strv_add(&same, row->factor);
    }
    g_autofree char *listed = strv_in_words(same, " and ");
    return same ? g_strdup_printf("As in CI: %s.", listed) : NULL;
}

void differences_print(const GPtrArray *rows)
{
    g_autoptr(Table) table = table_new();
    if (rows->len)
        table_row(table, STYLE_BOLD, WORDS("", "CI", "here"));
    ARRAY_EACH (Difference, row, rows) {
        g_autofree char *ci = wording_value(row->ci);
        g_autofree char *local = wording_value(row->local);
        table_row(table, STYLE_PLAIN, WORDS(row->factor, ci, local));
    }
    table_print(table, "  ");
}

void differences_print_setup(const Result *result)
{
    g_autoptr(GPtrArray) rows = differences_shown(result);
    g_autofree char *same = differences_absent(result);
    if (rows->len || same)
        output(stdout, "\n");
    differences_print(rows);
    if (same)
        paragraph_print("  ", STYLE_PLAIN, same);
}
