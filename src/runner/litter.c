#include "runner/litter.h"

#include "base/text.h"

struct Litter {
    char *directory;
    GHashTable *before; /* This is the set of paths that were there. */
    Lock *lock;
};

static bool list_directory(void *data, G_GNUC_UNUSED GError **error)
{
    Litter *litter = data;
    g_autoptr(GPtrArray) entries = tree_list(litter->directory);
    ARRAY_EACH (TreeEntry, entry, entries)
        g_hash_table_add(litter->before, g_strdup(entry->path));
    return true;
}

Litter *litter_watch(Executor *exec, const BuildTree *tree, const char *directory, bool will_remove,
                     GError **error)
{
    g_autoptr(Litter) litter = g_new0(Litter, 1);
    litter->before = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* A test may work anywhere, but only the workspace is ours to clean. Without a build tree,
     * the directory is one that this replay made. */
    if (will_remove && (!tree || g_str_has_prefix(directory, tree->workspace->directory)))
        litter->directory = g_strdup(directory);

    g_autofree char *name = g_strconcat("the tests' files in ", directory, NULL);
    if (tree)
        text_take(&name, g_strconcat("the tests' files in ", tree->directory, NULL));
    if (!exec_lock(exec, name, LOCK_EXCLUSIVE, &litter->lock, error))
        return NULL;
    if (litter->directory)
        exec_chore(exec, &(Chore){list_directory, litter}, NULL);
    return g_steal_pointer(&litter);
}

bool litter_remove(const Litter *litter, GError **error)
{
    if (!g_hash_table_size(litter->before))
        return true;
    g_autoptr(GPtrArray) entries = tree_list(litter->directory);
    ARRAY_EACH (TreeEntry, entry, entries) {
        if (g_hash_table_contains(litter->before, entry->path))
            continue;
        if (!tree_remove(entry->path, error))
            return false;
    }
    return true;
}

void litter_free(Litter *litter)
{
    g_clear_pointer(&litter->lock, lock_free);
    g_hash_table_unref(litter->before);
    g_free(litter->directory);
    g_free(litter);
}
