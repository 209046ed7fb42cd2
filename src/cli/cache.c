/* `cache` lists or prunes what cirepro keeps to save time. */
#include "source/cache.h"

#include "cli/cli.h"
#include "report/table.h"

static char *describe_use(const CacheEntry *entry)
{
    if (entry->in_use)
        return g_strdup("in use");
    return g_strdup_printf("idle %.0f days", entry->idle_days);
}

/* In JSON the entries are under `key`. In a terminal, `verb` follows their total size. */
static void show_entries(const Options *options, const GPtrArray *entries, const char *key,
                         const char *verb)
{
    if (options->json) {
        output_json(json_pack("{s:o}", key, schema_list_to_json(&cache_entry_schema, entries)));
        return;
    }
    g_autoptr(Table) table = table_new();
    gint64 bytes = 0;
    ARRAY_EACH (CacheEntry, entry, entries) {
        g_autofree char *size = g_format_size((guint64)entry->bytes);
        g_autofree char *use = describe_use(entry);
        table_row(table, STYLE_PLAIN, WORDS(size, use, entry->path));
        bytes += entry->bytes;
    }
    table_print(table, "");
    g_autofree char *total = g_format_size((guint64)bytes);
    output(stdout, "%s %s.\n", total, verb);
}

static int prune(const Options *options, GError **error)
{
    double idle_days = options->all ? 0 : options->older_than;
    g_autoptr(GPtrArray) removed = cache_prune(idle_days, error);
    if (!removed)
        return FAILED;
    show_entries(options, removed, "removed", "freed");
    return 0;
}

int command_cache(const Options *options, GError **error)
{
    const char *action = "list";
    if (strv_count(options->arguments))
        action = options->arguments[0];
    if (text_equal(action, "prune"))
        return prune(options, error);
    if (!text_equal(action, "list") || options->all) {
        fail(error, ERROR_USAGE,
             "use `cirepro cache list`, or `cirepro cache prune` with --older-than or --all");
        return FAILED;
    }
    g_autoptr(GPtrArray) entries = cache_list();
    show_entries(options, entries, "entries", "in all");
    return 0;
}
