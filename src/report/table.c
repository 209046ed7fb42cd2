#include "report/table.h"

#include "base/text.h"
#include "report/paragraph.h"

#define GAP 2
#define WIDEST_COLUMN 56 /* but for the last */
#define NARROWEST_CUT 17 /* so that no verdict is broken */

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

static const TableCell *entry_at(const Table *table, guint index)
{
    return &g_array_index(table->entries, TableCell, index);
}

static guint length_of_row(const Table *table, guint start)
{
    guint length = 1;
    while (start + length < table->entries->len && entry_at(table, start + length)->column)
        length++;
    return length;
}

/* The last entry of a short row runs on over the columns that the row lacks. */
static void measure_columns(const Table *table, long *widths, guint columns)
{
    for (guint i = 0; i < table->entries->len; i++) {
        const TableCell *entry = entry_at(table, i);
        long width = paragraph_width(entry->text);
        if (length_of_row(table, i) > 1)
            widths[entry->column] = MAX(widths[entry->column], MIN(width, WIDEST_COLUMN));
        else if (entry->column + 1 == columns)
            widths[entry->column] = MAX(widths[entry->column], width);
    }
}

static void narrow_widest_columns(long *widths, guint columns, long room)
{
    for (;;) {
        long total = -GAP;
        long *widest = widths;
        for (guint i = 0; i < columns; i++) {
            total += widths[i] + GAP;
            if (widths[i] > *widest)
                widest = &widths[i];
        }
        if (total <= room || *widest <= NARROWEST_CUT)
            return;
        --*widest;
    }
}

static void print_row(const TableCell *row, guint length, const long *widths, const char *indent)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    long room = output_width() - (long)strlen(indent);
    guint height = 0;
    for (guint i = 0; i < length; i++) {
        GStrv lines =
            paragraph_lines(row[i].text, i + 1 < length ? widths[i] : MAX(room, NARROWEST_CUT));
        g_ptr_array_add(cells, lines);
        height = MAX(height, strv_count(lines));
        room -= widths[i] + GAP;
    }
    for (guint line = 0; line < height; line++) {
        long padding = (long)strlen(indent);
        for (guint i = 0; i < length; i++) {
            GStrv lines = cells->pdata[i];
            const char *text = line < strv_count(lines) ? lines[line] : "";
            if (*text) {
                output(stdout, "%*s", (int)padding, "");
                output_styled(stdout, row[i].style, text);
                padding = 0;
            }
            padding += MAX(widths[i] - paragraph_width(text), 0) + GAP;
        }
        output(stdout, "\n");
    }
}

void table_print(const Table *table, const char *indent)
{
    guint columns = 1;
    for (guint i = 0; i < table->entries->len; i++)
        columns = MAX(columns, entry_at(table, i)->column + 1);
    g_autofree long *widths = g_new0(long, columns);
    measure_columns(table, widths, columns);
    narrow_widest_columns(widths, columns, output_width() - (long)strlen(indent));
    for (guint i = 0; i < table->entries->len; i += length_of_row(table, i))
        print_row(entry_at(table, i), length_of_row(table, i), widths, indent);
}
