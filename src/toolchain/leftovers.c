#include "toolchain/leftovers.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "source/checkout.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* These path lists name what a build left, and what CMake wrote. */
#define BUILT_LIST ".built-files"
#define CONFIGURED_LIST ".configured-files"

/* Every run rewrites these logs, which decide nothing. A git object looks touched whenever another
 * tree's clone of a download links to it. */
#define TOOL_LOG "^/Testing/Temporary/|/\\.(?:lit_test_times|ninja_|git/objects/)"

struct Reconfiguration {
    char *build;
    GHashTable *removed; /* It maps each path to its Version. */
    GHashTable *kept;    /* These paths were there before CMake ran. */
};

typedef struct {
    char checksum[41];
    struct timespec modified;
} Version;

/* The set takes over the paths. */
static GHashTable *path_set_new(GStrv paths)
{
    GHashTable *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    STRV_EACH (path, paths)
        g_hash_table_add(set, *path);
    g_free(paths);
    return set;
}

/* What a list names gets removed, and the code that is built could have written the list. */
static gboolean lies_outside(void *path, G_GNUC_UNUSED void *value, void *root)
{
    return !path_is_within(path, root) || strstr(path, "/../") || g_str_has_suffix(path, "/..");
}

/* Returns those of its paths that are in the tree, which are none if there is no such list. */
static GHashTable *path_set_read(const char *root, const char *suffix)
{
    GHashTable *set = path_set_new(path_list_read(root, suffix));
    g_hash_table_foreach_remove(set, lies_outside, (char *)root);
    return set;
}

static bool path_list_exists(const char *root, const char *suffix)
{
    g_autofree char *path = g_strconcat(root, suffix, NULL);
    return file_exists(path);
}

static bool read_version(const char *path, Version *version)
{
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    g_autofree char *checksum = file_checksum(path);
    if (!checksum)
        return false;
    g_strlcpy(version->checksum, checksum, sizeof version->checksum);
    version->modified = status.st_mtim;
    return true;
}

static GStrv all_paths(const char *root)
{
    g_autoptr(GPtrArray) entries = tree_list(root);
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    ARRAY_EACH (TreeEntry, entry, entries)
        g_strv_builder_add(paths, entry->path);
    return g_strv_builder_end(paths);
}

static int deeper_first(const void *a, const void *b)
{
    return strcmp(*(char *const *)b, *(char *const *)a);
}

static bool remove_configured(const Reconfiguration *state, GError **error)
{
    /* With no list, a configure was cut short, and nothing in the tree can be trusted. */
    if (!path_list_exists(state->build, CONFIGURED_LIST))
        return tree_remove(state->build, error);

    g_autoptr(GHashTable) list = path_set_read(state->build, CONFIGURED_LIST);
    g_autofree char **written = (char **)g_hash_table_get_keys_as_array(list, NULL);
    qsort(written, g_hash_table_size(list), sizeof *written, deeper_first);
    STRV_EACH (path, written) {
        /* A project may take a directory for a sign that it has made what belongs there. */
        Version version;
        if (!path_check_links(*path, NULL) || rmdir(*path) == 0 || !read_version(*path, &version))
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
    state->kept = path_set_new(all_paths(build));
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
    g_auto(GStrv) present = all_paths(state->build);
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

static bool mark(const char *root, GError **error)
{
    g_auto(GStrv) paths = all_paths(root);
    return path_list_write(root, BUILT_LIST, paths, error);
}

bool leftovers_mark(const BuildTree *tree, GError **error)
{
    return mark(tree->directory, error) && mark(tree->sources, error);
}

bool leftovers_renew_mark(const BuildTree *tree, GError **error)
{
    STRV_EACH (root, WORDS(tree->directory, tree->sources)) {
        g_autofree char *list = g_strconcat(*root, BUILT_LIST, NULL);
        if (utimensat(AT_FDCWD, list, NULL, 0) != 0)
            return fail_errno(error, "cannot touch '%s'", list);
    }
    return true;
}

bool leftovers_is_runners_record(const char *inside)
{
    return pattern_match(
        "^/Testing(?:/|$)|/\\.(?:lit_test_times|ninja_)|/(?:__pycache__|Output)(?:/|$)", inside,
        NULL);
}

/* Removes what is new since the mark, and returns what was rewritten or removed after it. A
 * directory that went is not among those, unless it was empty. */
static GStrv sweep(const char *root, GError **error)
{
    g_autofree char *list = g_strconcat(root, BUILT_LIST, NULL);
    gint64 marked = tree_modified(list);
    g_autoptr(GHashTable) suspects = path_set_read(root, BUILT_LIST);
    g_autoptr(GPtrArray) entries = marked ? tree_list(root) : g_ptr_array_new();
    ARRAY_EACH (TreeEntry, entry, entries) {
        bool is_marked = g_hash_table_remove(suspects, entry->path);
        if (!is_marked && !tree_remove(entry->path, error))
            return NULL;
        if (is_marked && !entry->is_directory && entry->touched > marked)
            g_hash_table_add(suspects, g_strdup(entry->path));
    }

    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(suspects, NULL);
    g_autoptr(GHashTable) parents = path_set_new(NULL);
    STRV_EACH (path, paths)
        g_hash_table_add(parents, g_path_get_dirname(*path));
    g_autoptr(GStrvBuilder) harmed = g_strv_builder_new();
    STRV_EACH (path, paths)
        if (!g_hash_table_contains(parents, *path) &&
            !pattern_match(TOOL_LOG, *path + strlen(root), NULL))
            g_strv_builder_add(harmed, *path);
    return g_strv_builder_end(harmed);
}

bool leftovers_sweep(const BuildTree *tree)
{
    STRV_EACH (root, WORDS(tree->sources, tree->directory)) {
        g_auto(GStrv) harmed = sweep(*root, NULL);
        if (!harmed || *harmed || !path_list_exists(*root, BUILT_LIST))
            return false;
    }
    return true;
}

/* The checkout restores git's files. Any other is removed, so that ninja or CMake makes it again.
 */
static bool have_made_again(const BuildTree *tree, const char *root, char *const *harmed,
                            GError **error)
{
    const char *build = tree->directory;
    g_autoptr(Graph) graph = graph_read(build, NULL);
    g_autoptr(GHashTable) tracked = path_set_new(checkout_files(tree->workspace));
    g_autoptr(GHashTable) configured = path_set_read(build, CONFIGURED_LIST);
    STRV_EACH (path, harmed) {
        if (g_hash_table_contains(tracked, *path))
            continue;
        const char *inside = *path + strlen(root);
        const char *output = root == build && *inside ? inside + 1 : *path;
        bool by_ninja = graph && graph_has(graph, output) && !graph_is_phony(graph, output);
        if (!tree_remove(*path, error))
            return false;
        if (g_hash_table_contains(configured, *path)) {
            if (!mark_remove(build, CONFIGURED_MARK, error))
                return false;
        } else if (!by_ninja && !leftovers_is_runners_record(inside) && file_exists(build)) {
            ui_note("building afresh: a test changed %s, and no known rule makes it", *path);
            return tree_remove(build, error);
        }
    }
    return true;
}

bool leftovers_remove(const BuildTree *tree, GError **error)
{
    STRV_EACH (root, WORDS(tree->directory, tree->sources)) {
        g_auto(GStrv) harmed = sweep(*root, error);
        if (!harmed || (*harmed && !have_made_again(tree, *root, harmed, error)) ||
            !path_list_write(*root, BUILT_LIST, NULL, error))
            return false;
    }
    return true;
}
