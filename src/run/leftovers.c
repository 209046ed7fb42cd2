#include "run/leftovers.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>

#define CONFIGURED_LIST ".configured-files"
#define BUILT_LIST ".built-files"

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

/* Records that the runners rewrite, and downloads that nothing would restore. */
static bool may_change(const char *inside)
{
    return pattern_match("^/(?:Testing|_deps)/|/\\.(?:lit_test_times|ninja_)", inside, NULL);
}

bool leftovers_remove(const char *root, bool *damaged, GError **error)
{
    g_autofree char *list = g_strconcat(root, BUILT_LIST, NULL);
    g_autoptr(GPtrArray) mark = tree_list(list);
    if (!mark->len)
        return true;
    gint64 marked = ((TreeEntry *)mark->pdata[0])->modified;
    g_autoptr(GHashTable) unseen = set_of(read_list(root, BUILT_LIST));
    g_autoptr(GPtrArray) entries = tree_list(root);
    ARRAY_EACH (TreeEntry, entry, entries) {
        bool built = g_hash_table_remove(unseen, entry->path);
        bool rewritten = built && damaged && !entry->is_directory && entry->modified > marked &&
                         !may_change(entry->path + strlen(root));
        if ((!built || rewritten) && !tree_remove(entry->path, error))
            return false;
        if (rewritten)
            *damaged = true;
    }
    if (damaged && g_hash_table_size(unseen))
        *damaged = true;
    return true;
}

bool leftovers_unmark(const char *root, GError **error)
{
    return write_list(root, BUILT_LIST, NULL, error);
}
