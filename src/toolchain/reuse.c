#include "toolchain/reuse.h"

#include "base/error.h"
#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "source/workspace.h"
#include "toolchain/leftovers.h"
#include "toolchain/path_list.h"

/* Keeps a warm replay from walking a large tree. After some tests have run for the first time, one
 * survey of the whole tree finds the directories that they write in. From then on only those are
 * swept, with the top of the tree and the tests' own directories. A small tree is watched whole.
 * The tree must have been marked by leftovers_mark. */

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

/* Adds to the watched directories those in which anything changed since the mark, and `also`. */
static bool watch_survey(const char *root, char *const *also, GError **error)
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

static bool watch_forget(const char *root, GError **error)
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

/* Removes what is new in the watched directories. It returns false when that is not enough: the
 * tree was never surveyed, or a marked file was changed or removed. */
static bool watch_sweep(const char *root)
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

/* This directory has a mark for each set of tests that has run since the tree was last changed. */
#define VISITS "visits"
#define SURVEYED "surveyed"

static char *visits_of(const BuildTree *tree)
{
    return path_join(tree->workspace->directory, VISITS);
}

static char *name_visit(const Task *task)
{
    g_autofree char *recipe = recipe_dump(task->recipe);
    g_autofree char *text = g_strconcat(recipe, task->overrides->device, NULL);
    return text_digest(text);
}

bool reuse_sweep(const BuildTree *tree)
{
    if (!tree->workspace->was_ready)
        return false;
    g_autofree char *visits = visits_of(tree);
    g_auto(GStrv) names = directory_list(visits);
    STRV_EACH (name, names)
        if (!mark_is(visits, *name, SURVEYED))
            return false;
    return watch_sweep(tree->sources) && watch_sweep(tree->directory);
}

bool reuse_forget(const BuildTree *tree, GError **error)
{
    if (!watch_forget(tree->sources, error) || !watch_forget(tree->directory, error))
        return false;
    g_autofree char *visits = visits_of(tree);
    return tree_remove(visits, error);
}

bool reuse_begin_tests(const BuildTree *tree, const Task *task, GError **error)
{
    g_autofree char *visits = visits_of(tree);
    g_autofree char *name = name_visit(task);
    if (mark_is(visits, name, SURVEYED))
        return true;
    return mark_write(visits, name, "running", error);
}

/* People are likeliest to edit a test, its inputs, or a configuration of lit's above it. */
static void add_directories_around(const char *test_file, const char *sources, GStrv *directories)
{
    g_autofree char *path = g_path_get_dirname(test_file);
    for (; path_is_within(path, sources); text_take(&path, g_path_get_dirname(path))) {
        g_autofree char *inputs = path_join(path, "Inputs");
        strv_add_once(directories, path);
        strv_add_once(directories, inputs);
    }
}

static GStrv directories_of_tests(const BuildTree *tree, const Task *task)
{
    GStrv directories = NULL;
    g_autoptr(GHashTable) unplaced = path_set_new(NULL);
    ARRAY_EACH (Batch, batch, task->batches) {
        ARRAY_EACH (Failure, test, batch->tests) {
            g_autofree char *path = suite_test_path(batch->suite, tree->sources, &test->what);
            if (path)
                add_directories_around(path, tree->sources, &directories);
            else if (batch->suite->runner == RUNNER_LIT)
                g_hash_table_add(unplaced, g_path_get_basename(test_id(test->what.name).path));
        }
    }
    /* Where the profile does not say where a suite is, any file of the test's name may be it. */
    g_auto(GStrv) files = g_hash_table_size(unplaced) ? directory_find(tree->sources, "*") : NULL;
    STRV_EACH (file, files)
        if (g_hash_table_contains(unplaced, text_basename(*file)))
            add_directories_around(*file, tree->sources, &directories);
    return directories;
}

bool reuse_end_tests(const BuildTree *tree, const Task *task, GError **error)
{
    g_autofree char *visits = visits_of(tree);
    g_autofree char *name = name_visit(task);
    if (overrides_are_for_visit(task->overrides) || mark_is(visits, name, SURVEYED))
        return true;

    /* Replays that share the tree may end together. */
    g_autoptr(Lock) turn = lock_take(visits, LOCK_EXCLUSIVE, error);
    if (!turn)
        return false;
    g_auto(GStrv) directories = directories_of_tests(tree, task);
    if (!watch_survey(tree->sources, directories, error))
        return false;
    if (!watch_survey(tree->directory, NULL, error))
        return false;
    return mark_write(visits, name, SURVEYED, error);
}
