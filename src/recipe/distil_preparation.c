/* What CI's scripts did to its trees before a failure becomes doubts, since no replay does it. */
#include "base/pattern.h"
#include "base/text.h"
#include "recipe/distil.h"

#define MOST_OF_A_KIND 4

static void add_doubts(GStrv *doubts, const char *verb, char *const *paths)
{
    for (guint i = 0; paths && paths[i] && i < MOST_OF_A_KIND; i++) {
        g_autofree char *doubt =
            g_strdup_printf("CI %s %s beforehand, which is not replayed", verb, paths[i]);
        strv_add_once(doubts, doubt);
    }
}

/* A recipe holds no path of CI's machine. */
static char *portable_name(CiTrees trees, const char *path)
{
    g_autofree char *placed = ci_trees_place(trees, path);
    if (*placed == '{')
        return g_steal_pointer(&placed);
    return g_strdup(text_basename(path));
}

/* Outside the trees, a test is likely to read only its own directory, and the user's. */
static bool test_may_read(CiTrees trees, const char *path, const char *started_in)
{
    g_autofree char *placed = ci_trees_place(trees, path);
    g_autofree char *directory = g_path_get_dirname(path);
    return *placed == '{' || text_equal(directory, started_in) || text_equal(path, started_in) ||
           pattern_match("^/tmp/|/~/|^/\\.\\w", path, NULL);
}

/* Where the checkout is the whole workspace, its top also takes CI's tools and their archives. */
static bool lands_among_tests(CiTrees trees, const char *path)
{
    g_autofree char *placed = ci_trees_place(trees, path);
    return pattern_match("^\\{build\\}|^\\{source\\}/[^/.][^/]*/.", placed, NULL);
}

void distil_preparation(Recipe *recipe, const Log *log, const TestStep *step)
{
    const Preparation *before = step ? &step->before : &log->prepared;
    CiTrees trees = log_trees(log);
    g_auto(GStrv) changed = NULL;
    g_auto(GStrv) started = NULL;
    STRV_EACH (path, before->written)
        if (test_may_read(trees, *path, step ? step->started_in : NULL))
            strv_take(&changed, portable_name(trees, *path));
    STRV_EACH (path, before->fetched)
        if (lands_among_tests(trees, *path))
            strv_take(&changed, portable_name(trees, *path));
    STRV_EACH (path, before->started)
        strv_take(&started, portable_name(trees, *path));
    add_doubts(&recipe->doubts, "changed", changed);
    add_doubts(&recipe->doubts, "ran", started);
}
