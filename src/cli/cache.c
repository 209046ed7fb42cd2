#include "source/cache.h"

#include "cli/cli.h"
#include "report/table.h"

static void print_entries(const GPtrArray *entries, const char *verb)
{
    g_autoptr(Table) table = table_new();
    gint64 bytes = 0;
    ARRAY_EACH (CacheEntry, entry, entries) {
        g_autofree char *size = g_format_size((guint64)entry->bytes);
        g_autofree char *idle = entry->in_use ? g_strdup("in use")
                                              : g_strdup_printf("idle %.0f days", entry->idle_days);
        table_row(table, STYLE_PLAIN, WORDS(size, idle, entry->path));
        bytes += entry->bytes;
    }
    table_print(table, "");
    g_autofree char *total = g_format_size((guint64)bytes);
    output(stdout, "%s %s.\n", total, verb);
}

int command_cache(const Options *options, GError **error)
{
    const char *action = strv_count(options->arguments) ? options->arguments[0] : "list";
    bool prune = text_equal(action, "prune");
    if (!prune && (!text_equal(action, "list") || options->all)) {
        fail(error, ERROR_USAGE,
             "use `cirepro cache list`, or `cirepro cache prune` with --older-than or --all");
        return FAILED;
    }
    g_autoptr(GPtrArray) entries =
        prune ? cache_prune(options->all ? 0 : options->older_than, error) : cache_list();
    if (entries && options->json)
        output_json(json_pack("{s:o}", prune ? "removed" : "entries",
                              schema_list_to_json(&cache_entry_schema, entries)));
    else if (entries)
        print_entries(entries, prune ? "freed" : "in all");
    return entries ? 0 : FAILED;
}
