#include "build/leftovers.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"

#include <fcntl.h>
#include <sys/stat.h>

#define CONFIGURED_LIST ".configured-files"
#define BUILT_LIST ".built-files"

static const char runners_record[] =
    "^/Testing(?:/|$)|/\\.(?:lit_test_times|ninja_)|/(?:__pycache__|Output)(?:/|$)";

struct Reconfiguration {
    char *build;
    GHashTable *removed; /* path to Version */
    GHashTable *kept;
};

typedef struct {
    char checksum[41];
    struct timespec modified;
} Version;

static GHashTable *set_of(GStrv paths)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    STRV_EACH (path, paths)
        g_hash_table_add(set, *path);
    g_free(paths);
    return set;
}

/* The lists lie beside the tree. NULL when there is none. */
static GStrv read_list(const char *build, const char *suffix)
{
    g_autofree char *path = g_strconcat(build, suffix, NULL);
    g_autofree char *text = file_read(path, LIMIT_JSON_BYTES, NULL, NULL);
    return text ? g_strsplit(text, "\n", -1) : NULL;
}

static bool write_list(const char *build, const char *suffix, char *const *paths, GError **error)
{
    g_autofree char *path = g_strconcat(build, suffix, NULL);
    g_autofree char *text = paths ? strv_join("\n", paths) : NULL;
    return text ? file_write(path, text, error) : tree_remove(path, error);
}

static bool read_version(const char *path, Version *version)
{
    struct stat status;
    g_autofree char *checksum = stat(path, &status) == 0 ? file_checksum(path) : NULL;
    if (!checksum)
        return false;
    g_strlcpy(version->checksum, checksum, sizeof version->checksum);
    version->modified = status.st_mtim;
    return true;
}

Reconfiguration *reconfiguration_begin(const char *build, GError **error)
{
    g_autoptr(Reconfiguration) state = g_new0(Reconfiguration, 1);
    state->build = g_strdup(build);
    state->removed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_auto(GStrv) written = read_list(build, CONFIGURED_LIST);
    /* With no list, a configure was cut short, and nothing in the tree can be trusted. */
    if (!written && !tree_remove(build, error))
        return NULL;
    STRV_EACH (path, written) {
        Version version;
        if (!read_version(*path, &version))
            continue;
        g_hash_table_insert(state->removed, g_strdup(*path), g_memdup2(&version, sizeof version));
        if (!tree_remove(*path, error))
            return NULL;
    }
    if (!write_list(build, CONFIGURED_LIST, NULL, error) || !directory_make(build, error))
        return NULL;
    state->kept = set_of(directory_find(build, "*"));
    return g_steal_pointer(&state);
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
        const Version *before = g_hash_table_lookup(state->removed, *path);
        bool decides_regeneration =
            text_equal(inside, "/build.ninja") || text_has(inside, "/CMakeFiles/cmake.");
        Version now;
        if (before && !decides_regeneration && read_version(*path, &now) &&
            text_equal(before->checksum, now.checksum))
            utimensat(AT_FDCWD, *path, (struct timespec[]){before->modified, before->modified}, 0);
    }
    g_ptr_array_add(written, NULL);
    return write_list(state->build, CONFIGURED_LIST, (char **)written->pdata, error);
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
    return write_list(root, BUILT_LIST, (char **)paths->pdata, error);
}

/* Gives what came before the mark, but was rewritten or removed after it. */
static bool sweep(const char *root, GStrv *harmed, GError **error)
{
    g_autofree char *list = g_strconcat(root, BUILT_LIST, NULL);
    gint64 marked = tree_modified(list);
    if (!marked)
        return true;
    g_autoptr(GHashTable) suspects = set_of(read_list(root, BUILT_LIST));
    g_autoptr(GPtrArray) entries = tree_list(root);
    ARRAY_EACH (TreeEntry, entry, entries) {
        if (!g_hash_table_contains(suspects, entry->path) && !tree_remove(entry->path, error))
            return false;
        if (entry->is_directory || entry->modified <= marked)
            g_hash_table_remove(suspects, entry->path);
    }
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(suspects, NULL);
    *harmed = g_strdupv(paths);
    return true;
}

bool leftovers_remove_from_sources(const char *sources, GError **error)
{
    g_auto(GStrv) harmed = NULL; /* git restores these */
    return sweep(sources, &harmed, error) && write_list(sources, BUILT_LIST, NULL, error);
}

static GHashTable *ninja_outputs(const char *build)
{
    GHashTable *outputs = set_of(NULL);
    g_auto(GStrv) records = read_list(build, "/.ninja_log");
    STRV_EACH (record, records) {
        g_autofree char *output = pattern_capture("^(?:\\d+\\t){3}(.*)\\t", *record);
        if (output)
            g_hash_table_add(outputs, g_canonicalize_filename(output, build));
    }
    return outputs;
}

bool leftovers_remove_from_build(const char *build, GError **error)
{
    g_auto(GStrv) harmed = NULL;
    if (!sweep(build, &harmed, error))
        return false;
    if (!strv_count(harmed))
        return write_list(build, BUILT_LIST, NULL, error);
    g_autoptr(GHashTable) outputs = ninja_outputs(build);
    g_autoptr(GHashTable) configured = set_of(read_list(build, CONFIGURED_LIST));
    g_autofree char *mark = path_join(build, CONFIGURED_MARK);
    STRV_EACH (path, harmed) {
        if (pattern_match(runners_record, *path + strlen(build), NULL))
            continue;
        bool by_ninja = g_hash_table_contains(outputs, *path);
        if (!by_ninja && !g_hash_table_contains(configured, *path)) {
            ui_note("building afresh: a test changed %s, and no known rule makes it", *path);
            return tree_remove(mark, error) && tree_remove(build, error) &&
                   write_list(build, BUILT_LIST, NULL, error);
        }
        if (!(by_ninja || tree_remove(mark, error)) || !tree_remove(*path, error))
            return false;
    }
    return write_list(build, BUILT_LIST, NULL, error);
}
