#include "runner/scratch_files.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "toolchain/leftovers.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#define MOST_SAVED_FILES 2000
#define MOST_SAVED_BYTES (16 * MIB)
#define NANOSECONDS 1000000000

/* Tests do not write these, and they are most of a build tree. */
#define OF_THE_BUILD                                                                               \
    "/(?:CMakeFiles|_deps|\\.git)/|/CMakeCache\\.txt$|\\.(?:o|a|so[\\d.]*|ninja|cmake|h|inc)$"

/* A path that was there before the run. */
typedef struct {
    gint64 modified;
    GBytes *content; /* NULL unless it is a small file */
} Original;

struct ScratchFiles {
    Executor *exec;
    GStrv roots;
    GHashTable *originals; /* by path */
    GPtrArray *saved;      /* the table's keys that have content */
    bool spares_records;
    Lock *lock;
};

static void original_free(void *data)
{
    Original *original = data;
    g_clear_pointer(&original->content, g_bytes_unref);
    g_free(original);
}

static GPtrArray *list_roots(const ScratchFiles *scratch)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    STRV_EACH (root, scratch->roots)
        g_ptr_array_extend_and_steal(entries, tree_list(*root));
    return entries;
}

static bool is_record(const ScratchFiles *scratch, const char *path)
{
    STRV_EACH (root, scratch->roots)
        if (text_after(path, *root) && leftovers_is_runners_record(path + strlen(*root)))
            return true;
    return false;
}

static GBytes *read_if_small(const char *path)
{
    GStatBuf status;
    if (g_lstat(path, &status) != 0 || !S_ISREG(status.st_mode) || (status.st_mode & S_IXUSR))
        return NULL;
    gsize length = 0;
    char *content = status.st_size <= MIB ? file_read(path, MIB, &length, NULL) : NULL;
    return content ? g_bytes_new_take(content, length) : NULL;
}

static void note_originals(ScratchFiles *scratch)
{
    g_autoptr(GPtrArray) entries = list_roots(scratch);
    gint64 bytes = 0;
    ARRAY_EACH (TreeEntry, entry, entries) {
        if (g_hash_table_contains(scratch->originals, entry->path))
            continue;
        char *path = g_strdup(entry->path);
        Original *original = g_new0(Original, 1);
        original->modified = entry->modified;
        g_hash_table_insert(scratch->originals, path, original);
        if (entry->is_directory || scratch->saved->len >= MOST_SAVED_FILES ||
            bytes >= MOST_SAVED_BYTES || pattern_match(OF_THE_BUILD, entry->path, NULL) ||
            is_record(scratch, entry->path))
            continue;
        original->content = read_if_small(entry->path);
        if (!original->content)
            continue;
        g_ptr_array_add(scratch->saved, path);
        bytes += (gint64)g_bytes_get_size(original->content);
    }
}

static ScratchFiles *watch(const Bench *bench, char *const *roots, const char *lock, GError **error)
{
    g_autoptr(ScratchFiles) scratch = g_new0(ScratchFiles, 1);
    scratch->originals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, original_free);
    scratch->saved = g_ptr_array_new();
    Executor *exec = scratch->exec = bench->context->exec;
    g_autofree char *name = g_strconcat("the tests' files in ", lock, NULL);
    if (!exec_lock(exec, name, LOCK_EXCLUSIVE, &scratch->lock, error))
        return NULL;

    /* A shell is opened where the files still are. */
    if (!overrides_are_for_visit(bench->context->task->overrides))
        scratch->roots = g_strdupv((char **)roots);
    if (!exec_is_dry(exec))
        note_originals(scratch);
    return g_steal_pointer(&scratch);
}

/* A test may work anywhere, but only the workspace is ours to clean. A standalone suite has
 * directories that this replay made. */
static bool is_ours(const Bench *bench, const char *directory)
{
    const BuildTree *tree = bench->build->tree;
    return !tree || bench->suite->standalone || text_after(directory, tree->workspace->directory);
}

ScratchFiles *scratch_files_watch(const Bench *bench, const char *directory, GError **error)
{
    const BuildTree *tree = bench->build->tree;
    g_auto(GStrv) roots = NULL;
    /* A toolchain's build tree is too large to list around every run. */
    if (tree && !task_builds_toolchain(bench->context->task))
        strv_add(&roots, tree->directory);
    if (is_ours(bench, directory) && !(roots && text_after(directory, *roots)))
        strv_add(&roots, directory);
    return watch(bench, roots, tree ? tree->directory : directory, error);
}

ScratchFiles *scratch_files_watch_lit(const Bench *bench, char *const *directories, GError **error)
{
    g_auto(GStrv) roots = NULL;
    STRV_EACH (directory, directories)
        if (is_ours(bench, *directory))
            strv_add_once(&roots, *directory);
    g_autofree char *lock = g_strconcat("lit's ", *directories, NULL);
    ScratchFiles *scratch = watch(bench, roots, lock, error);
    if (scratch)
        scratch->spares_records = true;
    return scratch;
}

static gint64 modified_at(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    return status.st_mtim.tv_sec * NANOSECONDS + status.st_mtim.tv_nsec;
}

/* With its old time, the file is no reason for ninja or a later replay to make anything again. */
static bool put_back(Executor *exec, const char *path, const Original *original, GError **error)
{
    gsize length = 0;
    const char *content = g_bytes_get_data(original->content, &length);
    g_autofree char *directory = g_path_get_dirname(path);
    if (!directory_make(directory, error) || !exec_remove(exec, path, error))
        return false;
    if (!g_file_set_contents_full(path, text_or(content, ""), (gssize)length,
                                  G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL))
        return fail_errno(error, "cannot restore '%s'", path);
    struct timespec time = {original->modified / NANOSECONDS, original->modified % NANOSECONDS};
    utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW);
    return true;
}

bool scratch_files_remove(ScratchFiles *scratch, GError **error)
{
    if (!g_hash_table_size(scratch->originals))
        return true;
    g_autoptr(GPtrArray) entries = list_roots(scratch);
    ARRAY_EACH (TreeEntry, entry, entries) {
        bool stays = g_hash_table_contains(scratch->originals, entry->path) ||
                     (scratch->spares_records && is_record(scratch, entry->path));
        if (!stays && !exec_remove(scratch->exec, entry->path, error))
            return false;
    }
    ARRAY_EACH (char, path, scratch->saved) {
        const Original *original = g_hash_table_lookup(scratch->originals, path);
        if (modified_at(path) != original->modified &&
            !put_back(scratch->exec, path, original, error))
            return false;
    }
    return true;
}

/* A file that came and went leaves a new time on its directory. */
bool scratch_files_shows_writes(const ScratchFiles *scratch)
{
    g_autoptr(GPtrArray) entries = list_roots(scratch);
    ARRAY_EACH (TreeEntry, entry, entries) {
        const Original *original = g_hash_table_lookup(scratch->originals, entry->path);
        bool changed = !original || original->modified != entry->modified;
        if (changed && g_hash_table_size(scratch->originals) && !is_record(scratch, entry->path))
            return true;
    }
    return false;
}

void scratch_files_free(ScratchFiles *scratch)
{
    g_clear_pointer(&scratch->lock, lock_free);
    g_ptr_array_unref(scratch->saved);
    g_hash_table_unref(scratch->originals);
    g_strfreev(scratch->roots);
    g_free(scratch);
}
