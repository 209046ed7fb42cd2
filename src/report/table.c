#include "report/table.h"

#include "base/text.h"

#define WIDEST_COLUMN 56 /* the last one is never cut */

typedef struct {
    char *text;
    Style style;
    guint column;
} Entry;

struct Table {
    GArray *entries;
    guint column;
};

static void entry_clear(void *entry)
{
    g_free(((Entry *)entry)->text);
}

Table *table_new(void)
{
    Table *table = g_new0(Table, 1);
    table->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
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
    Entry entry = {g_strdelimit(text_printable(text), "\n\t", ' '), style, table->column++};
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
           !g_array_index(table->entries, Entry, index + 1).column;
}

static long width_of(const char *text)
{
    long width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += 1 + g_unichar_iswide(g_utf8_get_char(text)) -
                 g_unichar_iszerowidth(g_utf8_get_char(text));
    return width;
}

void table_print(const Table *table, const char *indent)
{
    g_autofree long *widths = g_new0(long, table->entries->len + 1);
    for (guint i = 0; i < table->entries->len; i++) {
        const Entry *entry = &g_array_index(table->entries, Entry, i);
        widths[entry->column] = CLAMP(width_of(entry->text), widths[entry->column], WIDEST_COLUMN);
    }
    for (guint i = 0; i < table->entries->len; i++) {
        const Entry *entry = &g_array_index(table->entries, Entry, i);
        g_autofree char *text =
            ends_row(table, i) ? g_strdup(entry->text) : text_shorten(entry->text, WIDEST_COLUMN);
        if (!entry->column)
            output(stdout, "%s", indent);
        output_styled(stdout, entry->style, text);
        if (ends_row(table, i))
            output(stdout, "\n");
        else
            output(stdout, "%*s", (int)MAX(widths[entry->column] - width_of(text), 0) + 2, "");
    }
}
