#include "report/table.h"

#include "base/text.h"

typedef struct {
    char *text;
    Style style;
    guint column;
} TableCell;

struct Table {
    GArray *entries;
    guint column; /* The next entry goes here. */
};

static void entry_clear(void *entry)
{
    g_free(((TableCell *)entry)->text);
}

Table *table_new(void)
{
    Table *table = g_new0(Table, 1);
    table->entries = g_array_new(FALSE, FALSE, sizeof(TableCell));
    g_array_set_clear_func(table->entries, entry_clear);
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->entries);
    g_free(table);
}

void table_add(Table *table, Style style, const char *text)
{
    TableCell entry = {g_strdelimit(text_printable(text), "\n\t", ' '), style, table->column++};
    g_array_append_val(table->entries, entry);
}

void table_end_row(Table *table)
{
    table->column = 0;
}

void table_row(Table *table, Style style, char *const *texts)
{
    STRV_EACH (text, texts)
        table_add(table, style, *text);
    table_end_row(table);
}

static bool ends_row(const Table *table, guint index)
{
    return index + 1 == table->entries->len ||
           !g_array_index(table->entries, TableCell, index + 1).column;
}

static long width_of(const char *text)
{
    long width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (g_unichar_iswide(character))
            width += 2;
        else if (!g_unichar_iszerowidth(character))
            width += 1;
    }
    return width;
}

static long *measure_columns(const Table *table)
{
    long *widths = g_new0(long, table->entries->len + 1);
    for (guint i = 0; i < table->entries->len; i++) {
        const TableCell *entry = &g_array_index(table->entries, TableCell, i);
        long width = MIN(width_of(entry->text), TABLE_WIDEST_COLUMN);
        if (!ends_row(table, i))
            widths[entry->column] = MAX(widths[entry->column], width);
    }
    return widths;
}

static void print_padded(const TableCell *entry, long width)
{
    g_autofree char *text = text_shorten(entry->text, TABLE_WIDEST_COLUMN);
    output_styled(stdout, entry->style, text);
    output(stdout, "%*s", (int)MAX(width - width_of(text), 0) + 2, "");
}

void table_print(const Table *table, const char *indent)
{
    g_autofree long *widths = measure_columns(table);
    for (guint i = 0; i < table->entries->len; i++) {
        const TableCell *entry = &g_array_index(table->entries, TableCell, i);
        if (entry->column == 0)
            output(stdout, "%s", indent);
        if (ends_row(table, i)) {
            output_styled(stdout, entry->style, entry->text);
            output(stdout, "\n");
        } else {
            print_padded(entry, widths[entry->column]);
        }
    }
}
