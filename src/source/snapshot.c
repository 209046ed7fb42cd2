#include "source/snapshot.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "source/git.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST "files"
#define ORIGINALS "originals"
#define EDITING "editing"
#define LARGEST_ORIGINAL (32 * MIB)

/* New files with these names are made by tools, and are nobody's work. */
#define BYPRODUCT "(?:^|/)(?:__pycache__|Output|Testing/Temporary)/|\\.lit_test_times\\.txt$"

/* The snapshots mirror the cache. */
static char *store_path(const char *root, const char *name)
{
    g_autofree char *cache = cache_path("");
    return cache_path("snapshots", text_or(text_after(root, cache), root), name);
}

/* Returns when a shell's edits began, or a time that never comes. */
static gint64 start_of_edits(const char *root)
{
    g_autofree char *editing = store_path(root, EDITING);
    return file_exists(editing) ? tree_modified(editing) : G_MAXINT64;
}

/* Maps the path of each file and link below the root to its mode, size and time. An edit can keep
 * all three, so a file that was touched since `edits_began` is described as that alone. */
static GHashTable *describe_files(const char *root, gint64 edits_began)
{
    GHashTable *files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) entries = tree_list(root);
    ARRAY_EACH (TreeEntry, entry, entries) {
        if (entry->is_directory || !entry->path[strlen(root)])
            continue;
        char *facts = g_strdup_printf("%o,%" G_GINT64_FORMAT ",%" G_GINT64_FORMAT, entry->mode,
                                      entry->size, entry->modified);
        if (entry->touched > edits_began)
            text_take(&facts, g_strdup("touched"));
        g_hash_table_insert(files, g_strdup(entry->path + strlen(root) + 1), facts);
    }
    return files;
}

bool snapshot_exists(const char *root)
{
    g_autofree char *list = store_path(root, LIST);
    return file_exists(list);
}

/* A line is a file's facts, a space, and its escaped path. */
static bool write_list(const char *root, GHashTable *files, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(files, NULL);
    STRV_EACH (path, paths) {
        g_autofree char *escaped = g_strescape(*path, NULL);
        g_string_append_printf(text, "%s %s\n", (char *)g_hash_table_lookup(files, *path), escaped);
    }
    g_autofree char *list = store_path(root, LIST);
    return file_write(list, text->str, error);
}

bool snapshot_take(const char *root, GError **error)
{
    g_autoptr(GHashTable) files = describe_files(root, G_MAXINT64);
    return write_list(root, files, error);
}

bool snapshot_forget(const char *root, GError **error)
{
    g_autofree char *editing = store_path(root, EDITING);
    g_autofree char *store = store_path(root, "");
    return tree_remove(editing, error) && tree_remove(store, error);
}

GStrv snapshot_changes(const char *root)
{
    g_autoptr(GHashTable) changed = describe_files(root, start_of_edits(root));
    g_autofree char *list = store_path(root, LIST);
    g_autofree char *text = file_read(list, LIMIT_JSON_BYTES, NULL, NULL);
    g_auto(GStrv) lines = g_strsplit_set(text_or(text, ""), "\n", -1);
    STRV_EACH (line, lines) {
        char *space = strchr(*line, ' ');
        if (!space)
            continue;
        *space = '\0';
        g_autofree char *path = g_strcompress(space + 1);
        if (text_equal(g_hash_table_lookup(changed, path), *line))
            g_hash_table_remove(changed, path);
        else
            g_hash_table_insert(changed, g_steal_pointer(&path), NULL);
    }
    guint count = 0;
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(changed, &count);
    qsort(paths, count, sizeof *paths, text_compare_items);
    return count ? g_strdupv(paths) : NULL;
}

static bool copy_contents(const char *from, const char *to, mode_t mode, GError **error)
{
    g_autofree char *target = g_file_read_link(from, NULL);
    if (target)
        return symlink(target, to) == 0 || fail_errno(error, "cannot make '%s'", to);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    if (!g_file_get_contents(from, &bytes, &length, error) ||
        !g_file_set_contents_full(to, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, error))
        return false;
    return chmod(to, mode & ALLPERMS) == 0 || fail_errno(error, "cannot make '%s'", to);
}

/* Copies a file or a link from one tree to another, with its mode and time. It passes over what is
 * absent, very large, or of any other type. */
static bool copy_exactly(const char *from_root, const char *to_root, const char *file,
                         GError **error)
{
    g_autofree char *from = path_join(from_root, file);
    g_autofree char *to = path_join(to_root, file);
    g_autofree char *source_parent = g_path_get_dirname(from);
    g_autofree char *parent = g_path_get_dirname(to);
    struct stat status;
    if (!path_check_links(source_parent, NULL) || lstat(from, &status) != 0 ||
        status.st_size > LARGEST_ORIGINAL || !(S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)))
        return true;
    if (!tree_remove(to, error) || !directory_make(parent, error) ||
        !copy_contents(from, to, status.st_mode, error))
        return false;
    const struct timespec times[] = {status.st_atim, status.st_mtim};
    if (utimensat(AT_FDCWD, to, times, AT_SYMLINK_NOFOLLOW) != 0)
        return fail_errno(error, "cannot set the time of '%s'", to);
    return true;
}

char *snapshot_originals(const char *root)
{
    return store_path(root, ORIGINALS);
}

/* An overlay's files are hard links into another toolchain, which an edit must not reach. */
static bool keep_original(const char *root, const char *file, GError **error)
{
    g_autofree char *originals = snapshot_originals(root);
    if (!copy_exactly(root, originals, file, error))
        return false;
    g_autofree char *path = path_join(root, file);
    struct stat status;
    if (lstat(path, &status) != 0 || status.st_nlink == 1)
        return true;
    return copy_exactly(originals, root, file, error);
}

bool snapshot_begin_edits(const char *root, const char *pattern, GError **error)
{
    g_autoptr(GHashTable) files = describe_files(root, G_MAXINT64);
    if (!snapshot_forget(root, error) || !write_list(root, files, error))
        return false;
    g_autofree char **paths = (char **)g_hash_table_get_keys_as_array(files, NULL);
    STRV_EACH (path, paths)
        if (pattern_match(pattern, *path, NULL) && !keep_original(root, *path, error))
            return false;
    g_autofree char *editing = store_path(root, EDITING);
    return file_write(editing, "", error);
}

bool snapshot_has_edits(const char *root)
{
    g_autofree char *editing = store_path(root, EDITING);
    g_autofree char *store = store_path(root, "");
    g_auto(GStrv) inner = directory_glob(store, "*");
    STRV_EACH (directory, inner)
        if (file_exists_in(*directory, EDITING))
            return true;
    return file_exists(editing);
}

bool snapshot_holds_work(const char *root)
{
    if (!snapshot_has_edits(root))
        return false;
    g_autofree char *editing = store_path(root, EDITING);
    if (!file_exists(editing))
        return true;
    g_auto(GStrv) changes = snapshot_changes(root);
    return changes != NULL;
}

static bool is_binary(const char *path)
{
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return false;
    gsize length = 0;
    g_autofree char *bytes = file_read(path, LARGEST_ORIGINAL, &length, NULL);
    return !bytes || strlen(bytes) < length;
}

/* Fills the directories a and b with the files as they were and as they are. */
static bool lay_out_sides(const char *root, char *const *files, const char *part, const char *sides,
                          GError **error)
{
    g_autofree char *originals = snapshot_originals(root);
    g_autofree char *before = path_join(originals, part);
    g_autofree char *after = path_join(root, part);
    g_autofree char *a = path_join(sides, "a");
    g_autofree char *b = path_join(sides, "b");
    if (!tree_remove(sides, error) || !directory_make(a, error) || !directory_make(b, error))
        return false;
    STRV_EACH (file, files) {
        const char *inside = *file + strlen(part);
        g_autofree char *path = path_join(after, inside);
        bool is_new = !file_exists_in(before, inside);
        if (is_new && (pattern_match(BYPRODUCT, inside, NULL) || is_binary(path)))
            continue;
        if (!copy_exactly(before, a, inside, error) || !copy_exactly(after, b, inside, error))
            return false;
    }
    return true;
}

static char *diff_sides(const char *sides, GError **error)
{
    g_auto(GStrv) environment = git_own_environment("/dev/null");
    Command diff = {.argv = WORDS("git", "diff", "--no-index", "--no-prefix", "--binary",
                                  "--output=patch", "a", "b"),
                    .environment = environment,
                    .directory = sides};
    g_autoptr(Process) git = process_run(&diff, error);
    if (!git)
        return NULL;
    if (git->status != 0 && (git->status != 1 || git->errors->len)) {
        fail(error, ERROR_SYSTEM, "git cannot compare the edited files: %s", git->errors->str);
        return NULL;
    }
    g_autofree char *path = path_join(sides, "patch");
    g_autofree char *patch = file_read(path, LIMIT_JSON_BYTES, NULL, error);
    /* git names one side twice for a file that only it has. */
    return patch ? pattern_replace("(?m)^(diff --git \"?)[ab]/(.+) (\"?)[ab]/\\2$", patch,
                                   "${1}a/$2 ${3}b/$2")
                 : NULL;
}

bool snapshot_save_edits(const char *root, char *const *files, const char *part, const char *what,
                         GError **error)
{
    if (!files)
        return true;
    g_autofree char *sides = store_path(root, "sides");
    g_autofree char *patch = NULL;
    if (lay_out_sides(root, files, part, sides, error))
        patch = diff_sides(sides, error);
    tree_remove(sides, NULL);
    if (!patch || !*patch)
        return patch != NULL;

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%Y%m%dT%H%M%S-%f");
    g_autofree char *name = g_strdup_printf("%s-%s.patch", stamp, what);
    g_autofree char *path = state_path("edits", name);
    if (!file_write(path, patch, error))
        return false;
    ui_note("the shell's edits of the %s are saved in %s", what, path);
    return true;
}

bool snapshot_restore(const char *root, bool go_on_watching)
{
    if (!snapshot_exists(root))
        return false;
    g_autofree char *originals = snapshot_originals(root);
    g_auto(GStrv) changes = snapshot_changes(root);
    STRV_EACH (file, changes) {
        g_autofree char *path = path_join(root, *file);
        tree_remove(path, NULL);
        copy_exactly(originals, root, *file, NULL);
    }
    g_autofree char *editing = store_path(root, EDITING);
    tree_remove(editing, NULL);
    if (changes)
        strv_replace(&changes, snapshot_changes(root));
    if (go_on_watching && !changes)
        return file_write(editing, "", NULL);
    tree_remove(originals, NULL);
    return !changes;
}
