#include "toolchain/watch.h"

#include "base/files.h"
#include "base/text.h"
#include "toolchain/leftovers.h"

/* Each list lies beside the tree. The second holds the marked entries of those in the first. */
#define WATCHED_DIRECTORIES ".watched-directories"
#define WATCHED_FILES ".watched-files"

/* Sweeping this many entries takes about a millisecond. */
#define ALWAYS_WATCHED_ENTRIES 500

/* Watches from the top downward, passing over each directory that is too large for what is left. */
static void watch_top(const char *root, GHashTable *marked, GHashTable *watched)
{
    guint left = ALWAYS_WATCHED_ENTRIES;
    g_autoptr(GPtrArray) queue = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(queue, g_strdup(root));
    for (guint i = 0; i < queue->len && left; i++) {
        const char *directory = queue->pdata[i];
        g_auto(GStrv) paths = directory_glob(directory, "*");
        guint count = strv_count(paths);
        if (count > left)
            continue;
        left -= count;
        g_hash_table_add(watched, g_strdup(directory));
        STRV_EACH (path, paths)
            if (g_hash_table_contains(marked, *path) && g_file_test(*path, G_FILE_TEST_IS_DIR) &&
                !g_file_test(*path, G_FILE_TEST_IS_SYMLINK))
                g_ptr_array_add(queue, g_strdup(*path));
    }
}

/* A directory's own time shows that something came into it or left it, even for a moment. */
static void watch_changes(const char *root, GHashTable *marked, GHashTable *watched)
{
    gint64 since = leftovers_marked_at(root);
    g_autoptr(GPtrArray) entries = tree_list(root);
    ARRAY_EACH (TreeEntry, entry, entries) {
        bool is_new = !g_hash_table_contains(marked, entry->path);
        if (!is_new && entry->touched <= since)
            continue;
        if (entry->is_directory && !is_new) {
            g_hash_table_add(watched, g_strdup(entry->path));
            continue;
        }
        g_autofree char *parent = g_path_get_dirname(entry->path);
        if (g_hash_table_contains(marked, parent))
            g_hash_table_add(watched, g_steal_pointer(&parent));
    }
}

static bool save_watched(const char *root, GHashTable *marked, GHashTable *watched, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(marked, NULL);
    STRV_EACH (path, paths) {
        g_autofree char *parent = g_path_get_dirname(*path);
        if (g_hash_table_contains(watched, parent))
            g_strv_builder_add(builder, *path);
    }
    g_auto(GStrv) files = g_strv_builder_end(builder);
    g_autofree char **directories = (char **)g_hash_table_get_keys_as_array(watched, NULL);

    /* A directory must never be watched without its files, or they would be taken for new. */
    if (!path_list_write(root, WATCHED_DIRECTORIES, NULL, error))
        return false;
    if (!path_list_write(root, WATCHED_FILES, files, error))
        return false;
    return path_list_write(root, WATCHED_DIRECTORIES, directories, error);
}

bool watch_survey(const char *root, char *const *also, GError **error)
{
    if (!leftovers_marked_at(root))
        return true;
    g_autoptr(GHashTable) marked = path_list_read(root, BUILT_LIST);
    g_autoptr(GHashTable) watched = path_list_read(root, WATCHED_DIRECTORIES);
    watch_top(root, marked, watched);
    watch_changes(root, marked, watched);
    STRV_EACH (directory, also)
        if (g_hash_table_contains(marked, *directory))
            g_hash_table_add(watched, g_strdup(*directory));
    return save_watched(root, marked, watched, error);
}

bool watch_forget(const char *root, GError **error)
{
    return path_list_write(root, WATCHED_DIRECTORIES, NULL, error);
}

static bool is_untouched(const char *file, gint64 since)
{
    g_autoptr(GPtrArray) entries = tree_list(file);
    return entries->len && ((const TreeEntry *)entries->pdata[0])->touched <= since;
}

/* It takes each entry that is as it was marked out of `expected`. */
static bool sweep_directory(const char *directory, gint64 since, GHashTable *expected)
{
    g_auto(GStrv) paths = directory_glob(directory, "*");
    STRV_EACH (path, paths) {
        if (!g_hash_table_contains(expected, *path)) {
            if (!tree_remove(*path, NULL))
                return false;
        } else if (g_file_test(*path, G_FILE_TEST_IS_DIR) || is_untouched(*path, since)) {
            g_hash_table_remove(expected, *path);
        }
    }
    return true;
}

bool watch_sweep(const char *root)
{
    gint64 since = leftovers_marked_at(root);
    g_autoptr(GHashTable) watched = path_list_read(root, WATCHED_DIRECTORIES);
    if (!since || !g_hash_table_size(watched))
        return false;
    g_autoptr(GHashTable) expected = path_list_read(root, WATCHED_FILES);
    g_autofree char **directories = (char **)g_hash_table_get_keys_as_array(watched, NULL);
    STRV_EACH (directory, directories)
        if (!sweep_directory(*directory, since, expected))
            return false;

    g_autofree char **harmed = (char **)g_hash_table_get_keys_as_array(expected, NULL);
    STRV_EACH (path, harmed)
        if (!leftovers_is_runners_record(*path + strlen(root)))
            return false;
    return true;
}
