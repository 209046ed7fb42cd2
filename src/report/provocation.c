/* This file prints what `provoke` found. */
#include "base/shell.h"
#include "base/text.h"
#include "recipe/factor.h"
#include "report/report.h"
#include "report/table.h"

#define MOST_ROWS 24

static void add_rows(Table *table, const char *label, Style style, const GPtrArray *settings)
{
    for (guint i = 0; i < MIN(settings->len, MOST_ROWS); i++) {
        const Setting *setting = settings->pdata[i];
        table_add(table, style, label);
        table_row(table, STYLE_PLAIN, WORDS(setting->factor, setting->value, setting->reason));
    }
    if (settings->len <= MOST_ROWS)
        return;
    g_autofree char *rest = g_strdup_printf("and %u more", settings->len - MOST_ROWS);
    table_row(table, STYLE_PLAIN, WORDS("", "", rest));
}

void report_provocation(const Provocation *provocation)
{
    output(stdout, "%s\n", provocation->test);
    output_styled(stdout, STYLE_BOLD, provocation->finding);
    output(stdout, "\n\n");
    g_autoptr(Table) table = table_new();
    add_rows(table, "found", STYLE_RED, provocation->conditions);
    add_rows(table, "tried", STYLE_PLAIN, provocation->tried);
    add_rows(table, "not tried", STYLE_YELLOW, provocation->untried);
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
