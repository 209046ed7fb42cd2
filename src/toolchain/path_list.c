#include "toolchain/path_list.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/text.h"

GHashTable *path_set_new(GStrv paths)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    STRV_EACH (path, paths)
        g_hash_table_add(set, *path);
    g_free(paths);
    return set;
}

GStrv path_list_read_in_order(const char *root, const char *suffix)
{
    g_autofree char *path = g_strconcat(root, suffix, NULL);
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    if (!text || !*text)
        return NULL;
    return g_strsplit_set(text, "\n", -1);
}

/* What a list names gets removed, and the code that is built could have written the list. */
static gboolean lies_outside(void *path, G_GNUC_UNUSED void *value, void *root)
{
    return !path_is_within(path, root) || strstr(path, "/../") || g_str_has_suffix(path, "/..");
}

GHashTable *path_list_read(const char *root, const char *suffix)
{
    GHashTable *set = path_set_new(path_list_read_in_order(root, suffix));
    g_hash_table_foreach_remove(set, lies_outside, (char *)root);
    return set;
}

bool path_list_exists(const char *root, const char *suffix)
{
    g_autofree char *path = g_strconcat(root, suffix, NULL);
    return file_exists(path);
}

bool path_list_write(const char *root, const char *suffix, char *const *paths, GError **error)
{
    g_autofree char *path = g_strconcat(root, suffix, NULL);
    if (!paths)
        return tree_remove(path, error);
    g_autofree char *text = strv_join("\n", paths);
    return file_write(path, text, error);
}
