#include "source/cache.h"

#include "base/files.h"
#include "base/text.h"
#include "source/snapshot.h"

#include <stdio.h>
#include <sys/stat.h>

/* A result is no cache, as it cannot be had again. So even --all leaves those younger than this. */
#define RESULT_DAYS 14

static const Field cache_entry_fields[] = {
    {FIELD(CacheEntry, kind, FIELD_TEXT)},   {FIELD(CacheEntry, path, FIELD_TEXT)},
    {FIELD(CacheEntry, bytes, FIELD_COUNT)}, {FIELD(CacheEntry, idle_days, FIELD_REAL)},
    {FIELD(CacheEntry, in_use, FIELD_BOOL)}, {0},
};
SCHEMA_DEFINE(CacheEntry, cache_entry, cache_entry_fields, 0);

/* Returns a negative number for what is not there. */
static double days_idle(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return -1;
    gint64 idle = g_get_real_time() - status.st_mtime * G_USEC_PER_SEC;
    return (double)MAX(idle, 0) / G_TIME_SPAN_DAY;
}

static void add_entry(GPtrArray *entries, const char *kind, const char *path)
{
    CacheEntry entry = {.kind = (char *)kind, .path = (char *)path, .idle_days = days_idle(path)};
    if (entry.idle_days < 0)
        return;
    entry.bytes = tree_size(path);
    g_autoptr(Lock) lock = lock_open(path, NULL);
    if (lock)
        entry.in_use = !lock_try(lock, LOCK_EXCLUSIVE);
    g_ptr_array_add(entries, cache_entry_copy(&entry));
}

static void add_old_results(GPtrArray *entries, double days)
{
    g_autofree char *directory = state_path("results");
    g_auto(GStrv) paths = directory_glob(directory, "*");
    STRV_EACH (path, paths)
        if (days_idle(*path) >= days)
            add_entry(entries, "results", *path);
}

static GPtrArray *list_entries(double result_days)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(cache_entry_free);
    STRV_EACH (kind, WORDS("builds", "tests", "toolchains", "overlays", "compiled", "probes",
                           "repositories", "downloads", "reproductions")) {
        g_autofree char *directory = cache_path(*kind);
        g_auto(GStrv) paths = directory_glob(directory, "*");
        STRV_EACH (path, paths)
            add_entry(entries, *kind, *path);
    }
    STRV_EACH (kind, WORDS("ccache" UNTRUSTED_SUFFIX, "logs", "history")) {
        g_autofree char *path = cache_path(*kind);
        add_entry(entries, *kind, path);
    }
    add_old_results(entries, result_days);
    return entries;
}

GPtrArray *cache_list(void)
{
    return list_entries(RESULT_DAYS);
}

/* It loses its name first, so that a half-removed entry is never taken for a whole one. */
static bool remove_entry(const char *path, GError **error)
{
    if (g_str_has_suffix(path, ".removed"))
        return tree_remove(path, error);
    g_autofree char *doomed = g_strconcat(path, ".removed", NULL);
    if (!tree_remove(doomed, error))
        return false;
    if (rename(path, doomed) != 0)
        return fail_errno(error, "cannot remove '%s'", path);
    return tree_remove(doomed, error);
}

GPtrArray *cache_prune(double idle_days, GError **error)
{
    double result_days = RESULT_DAYS;
    if (idle_days > 0)
        result_days = idle_days;
    g_autoptr(GPtrArray) entries = list_entries(result_days);
    g_autoptr(GPtrArray) removed = g_ptr_array_new_with_free_func(cache_entry_free);
    ARRAY_EACH (CacheEntry, entry, entries) {
        g_autoptr(Lock) lock = lock_open(entry->path, error);
        if (!lock)
            return NULL;
        /* It may have been used, or removed, since it was listed. */
        if (!lock_try(lock, LOCK_EXCLUSIVE) || days_idle(entry->path) < idle_days)
            continue;
        /* The next replay will save what was edited there. */
        if (snapshot_holds_work(entry->path))
            continue;
        if (!remove_entry(entry->path, error) || !snapshot_forget(entry->path, error))
            return NULL;
        g_ptr_array_add(removed, cache_entry_copy(entry));
    }
    return g_steal_pointer(&removed);
}
