#include "toolchain/leftovers.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "toolchain/path_list.h"

#include <fcntl.h>
#include <sys/stat.h>

struct Reconfiguration {
    char *build;
    GHashTable *removed; /* It maps each path to its Version. */
    GHashTable *kept;    /* These paths were there before CMake ran. */
};

typedef struct {
    char checksum[41];
    struct timespec modified;
} Version;

static bool read_version(const char *path, Version *version)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    g_autofree char *checksum = file_checksum(path);
    if (!checksum)
        return false;
    g_strlcpy(version->checksum, checksum, sizeof version->checksum);
    version->modified = status.st_mtim;
    return true;
}

static bool remove_configured(const Reconfiguration *state, GError **error)
{
    /* With no list, a configure was cut short, and nothing in the tree can be trusted. */
    if (!path_list_exists(state->build, CONFIGURED_LIST))
        return tree_remove(state->build, error);

    g_autoptr(GHashTable) list = path_list_read(state->build, CONFIGURED_LIST);
    g_autofree char **written = (char **)g_hash_table_get_keys_as_array(list, NULL);
    STRV_EACH (path, written) {
        Version version;
        if (!read_version(*path, &version))
            continue;
        g_hash_table_insert(state->removed, g_strdup(*path), g_memdup2(&version, sizeof version));
        if (!tree_remove(*path, error))
            return false;
    }
    return path_list_write(state->build, CONFIGURED_LIST, NULL, error);
}

Reconfiguration *reconfiguration_begin(const char *build, GError **error)
{
    g_autoptr(Reconfiguration) state = g_new0(Reconfiguration, 1);
    state->build = g_strdup(build);
    state->removed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!remove_configured(state, error) || !directory_make(build, error))
        return NULL;
    state->kept = path_set_new(directory_find(build, "*"));
    return g_steal_pointer(&state);
}

static void restore_time_if_same(const Reconfiguration *state, const char *path)
{
    /* ninja would run CMake again if these were older than the sources. */
    const char *inside = path + strlen(state->build);
    if (text_equal(inside, "/build.ninja") || text_has(inside, "/CMakeFiles/cmake."))
        return;
    const Version *before = g_hash_table_lookup(state->removed, path);
    Version now;
    if (before && read_version(path, &now) && text_equal(before->checksum, now.checksum))
        utimensat(AT_FDCWD, path, (struct timespec[]){before->modified, before->modified}, 0);
}

bool reconfiguration_end(const Reconfiguration *state, GError **error)
{
    g_auto(GStrv) present = directory_find(state->build, "*");
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    STRV_EACH (path, present) {
        /* FetchContent keeps its downloads current by itself, and ninja's records are ninja's. */
        const char *inside = *path + strlen(state->build);
        if (g_hash_table_contains(state->kept, *path) || text_after(inside, "/_deps/") ||
            text_after(inside, "/.ninja_"))
            continue;
        g_ptr_array_add(written, *path);
        restore_time_if_same(state, *path);
    }
    g_ptr_array_add(written, NULL);
    return path_list_write(state->build, CONFIGURED_LIST, (char **)written->pdata, error);
}

void reconfiguration_free(Reconfiguration *state)
{
    g_hash_table_unref(state->removed);
    g_clear_pointer(&state->kept, g_hash_table_unref);
    g_free(state->build);
    g_free(state);
}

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
