#include "toolchain/reuse.h"

#include "base/pattern.h"
#include "base/text.h"
#include "source/mark.h"
#include "toolchain/path_list.h"
#include "toolchain/watch.h"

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
            g_autofree char *path = suite_test_path(batch->suite, tree->sources, test);
            if (path)
                add_directories_around(path, tree->sources, &directories);
            else if (batch->suite->runner == RUNNER_LIT)
                g_hash_table_add(unplaced, pattern_replace(".*(?: :: |/)", test->test, ""));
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
    if (task->overrides->visited || mark_is(visits, name, SURVEYED))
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
