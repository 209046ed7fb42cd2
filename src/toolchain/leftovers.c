#include "toolchain/leftovers.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"

#include <fcntl.h>
#include <sys/stat.h>

bool leftovers_mark(const char *root, GError **error)
{
    g_autoptr(GPtrArray) entries = tree_list(root);
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    ARRAY_EACH (TreeEntry, entry, entries)
        g_ptr_array_add(paths, entry->path);
    g_ptr_array_add(paths, NULL);
    return path_list_write(root, BUILT_LIST, (char **)paths->pdata, error);
}

bool leftovers_renew_mark(const char *root, GError **error)
{
    g_autofree char *list = g_strconcat(root, BUILT_LIST, NULL);
    if (utimensat(AT_FDCWD, list, NULL, 0) != 0)
        return fail_errno(error, "cannot touch '%s'", list);
    return true;
}

gint64 leftovers_marked_at(const char *root)
{
    g_autofree char *list = g_strconcat(root, BUILT_LIST, NULL);
    return tree_modified(list);
}

bool leftovers_is_runners_record(const char *inside)
{
    return pattern_match(
        "^/Testing(?:/|$)|/\\.(?:lit_test_times|ninja_)|/(?:__pycache__|Output)(?:/|$)", inside,
        NULL);
}

/* Removes what is new since the mark. It gives what came before the mark, but was rewritten or
 * removed after it. */
static bool sweep(const char *root, GStrv *harmed, GError **error)
{
    gint64 marked = leftovers_marked_at(root);
    if (!marked)
        return true;
    g_autoptr(GHashTable) suspects = path_list_read(root, BUILT_LIST);
    g_autoptr(GPtrArray) entries = tree_list(root);
    ARRAY_EACH (TreeEntry, entry, entries) {
        if (!g_hash_table_contains(suspects, entry->path) && !tree_remove(entry->path, error))
            return false;
        if (entry->is_directory || entry->touched <= marked)
            g_hash_table_remove(suspects, entry->path);
    }
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(suspects, NULL);
    *harmed = g_strdupv(paths);
    return true;
}

/* The checkout that follows restores the sources that were harmed. */
bool leftovers_remove_from_sources(const char *sources, GError **error)
{
    g_auto(GStrv) harmed = NULL;
    if (!sweep(sources, &harmed, error))
        return false;
    return path_list_write(sources, BUILT_LIST, NULL, error);
}

static GHashTable *ninja_outputs(const char *build)
{
    GHashTable *outputs = path_set_new(NULL);
    g_auto(GStrv) records = path_list_read_in_order(build, "/.ninja_log");
    STRV_EACH (record, records) {
        g_autofree char *output = pattern_capture("^(?:\\d+\\t){3}(.*)\\t", *record);
        if (output)
            g_hash_table_add(outputs, g_canonicalize_filename(output, build));
    }
    return outputs;
}

/* A harmed file is removed, so that ninja or CMake makes it again. */
static bool have_made_again(const char *build, char *const *harmed, GError **error)
{
    g_autoptr(GHashTable) outputs = ninja_outputs(build);
    g_autoptr(GHashTable) configured = path_list_read(build, CONFIGURED_LIST);
    g_autofree char *configured_mark = path_join(build, CONFIGURED_MARK);
    STRV_EACH (path, harmed) {
        if (leftovers_is_runners_record(*path + strlen(build)))
            continue;
        bool by_ninja = g_hash_table_contains(outputs, *path);
        if (!by_ninja && !tree_remove(configured_mark, error))
            return false;
        if (!by_ninja && !g_hash_table_contains(configured, *path)) {
            ui_note("building afresh: a test changed %s, and no known rule makes it", *path);
            return tree_remove(build, error);
        }
        if (!tree_remove(*path, error))
            return false;
    }
    return true;
}

bool leftovers_remove_from_build(const char *build, GError **error)
{
    g_auto(GStrv) harmed = NULL;
    if (!sweep(build, &harmed, error))
        return false;
    if (strv_count(harmed) && !have_made_again(build, harmed, error))
        return false;
    return path_list_write(build, BUILT_LIST, NULL, error);
}
