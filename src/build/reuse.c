#include "build/reuse.h"

#include "base/text.h"
#include "build/watch.h"
#include "source/mark.h"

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

/* A test's own file is the one that people are likeliest to open in the cache, and edit. */
static GStrv directories_of_tests(const BuildTree *tree, const Task *task)
{
    GStrv directories = NULL;
    ARRAY_EACH (Batch, batch, task->batches) {
        ARRAY_EACH (Failure, test, batch->tests) {
            g_autofree char *path = suite_test_path(batch->suite, tree->sources, test);
            if (path)
                strv_take(&directories, g_path_get_dirname(path));
        }
    }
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
