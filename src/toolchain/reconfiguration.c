#include "toolchain/reconfiguration.h"

#include "base/files.h"
#include "base/text.h"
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
