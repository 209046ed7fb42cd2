#include "study/carry.h"

#include "base/files.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
#include "source/edit.h"

/* Of a larger change, such as a merge from upstream, only the files around the test are its own. */
#define MOST_FILES 40

bool carry_start(Carry *carry, Repository *repository, const Recipe *recipe,
                 const Overrides *overrides, const Commit *bad, GError **error)
{
    *carry = (Carry){repository, profile_load(recipe->profile, error), g_strdup(bad->tree),
                     .keeps_tests = overrides->keep_tests};
    if (carry->profile && overrides->patch)
        carry->patched_tree = edit_with_patch(repository, bad->tree, overrides->patch,
                                              carry->profile->mirrored, bad->id, error);
    else if (carry->profile)
        carry->patched_tree = g_strdup(bad->tree);
    return carry->patched_tree;
}

void carry_clear(Carry *carry)
{
    profile_free(carry->profile);
    g_free(carry->bad_tree);
    g_free(carry->patched_tree);
    g_free(carry->test);
    test_home_clear(&carry->home);
}

static void find_home(Carry *carry, const Test *test)
{
    if (text_equal(carry->test, test->name))
        return;
    text_set(&carry->test, test->name);
    test_home_clear(&carry->home);
    carry->home = test_home_find(carry->repository, carry->patched_tree, carry->profile, test);
}

/* Two trees, of which the second has a change. */
typedef struct {
    const char *from, *to;
} Change;

static GStrv paths_of(const Carry *carry, Change change, GError **error)
{
    GitCall list = {.arguments =
                        WORDS("diff-tree", "-r", "--name-only", "-z", change.from, change.to)};
    return repository_list(carry->repository, &list, error);
}

static bool is_cmake(const char *path)
{
    return pattern_match("(?:CMakeLists\\.txt|\\.cmake)$", path, NULL);
}

static bool comes_to_name(const Carry *carry, Change change, const char *lists, const char *path)
{
    if (!is_cmake(lists))
        return false;
    g_autofree char *before = repository_read_file(carry->repository, change.from, lists, NULL);
    g_autofree char *after = repository_read_file(carry->repository, change.to, lists, NULL);
    return text_has(after, text_basename(path)) && !text_has(before, text_basename(path));
}

static bool is_in_directory_of(const char *path, const char *other)
{
    return strncmp(path, other, (size_t)(text_basename(other) - other)) == 0;
}

static bool belongs_to_test(const Carry *carry, Change change, const char *path, bool is_large)
{
    bool is_test_path = profile_is_test_path(carry->profile, path);
    STRV_EACH (home, carry->home.paths) {
        if (is_large && !is_in_directory_of(path, *home) && !is_in_directory_of(*home, path))
            continue;
        if (is_test_path || text_equal(path, *home) || comes_to_name(carry, change, path, *home) ||
            comes_to_name(carry, change, *home, path))
            return true;
    }
    return is_test_path && !carry->home.paths;
}

/* Where the lines around a change have changed too, fewer of them need to fit. A list of sources
 * changes all the time, and takes a new line anywhere. A test's file can be taken whole. */
static bool apply(const Carry *carry, Change change, bool tests_only, char **tree, GError **error)
{
    g_auto(GStrv) paths = paths_of(carry, change, error);
    STRV_EACH (path, paths) {
        bool is_large = tests_only && strv_count(paths) > MOST_FILES;
        bool is_test = belongs_to_test(carry, change, *path, is_large);
        if (tests_only && !is_test)
            continue;
        char *edited = edit_with_difference(carry->repository, *tree, change.from, change.to, *path,
                                            is_test && is_cmake(*path) ? "-C0" : "-C1");
        if (!edited && !is_test)
            return fail(error, ERROR_UNANSWERED, "the patch does not apply to its %s", *path);
        if (!edited)
            edited = edit_with_files_of(carry->repository, *tree, change.to, WORDS(*path), error);
        if (!edited)
            return false;
        text_take(tree, edited);
    }
    return paths;
}

bool carry_changes_code(Carry *carry, const Test *test)
{
    Change patch = {carry->bad_tree, carry->patched_tree};
    if (carry->tests_only || text_equal(patch.from, patch.to))
        return false;
    find_home(carry, test);
    g_auto(GStrv) paths = paths_of(carry, patch, NULL);
    STRV_EACH (path, paths)
        if (!belongs_to_test(carry, patch, *path, false))
            return true;
    return false;
}

static const Commit *commit_at(const GPtrArray *line, guint index)
{
    return line->pdata[index];
}

static bool add_new_test(const Carry *carry, const GPtrArray *line, guint lacking, char **tree,
                         GError **error)
{
    if (test_home_is_in(&carry->home, carry->repository, *tree) ||
        !test_home_is_in(&carry->home, carry->repository, carry->bad_tree))
        return true;
    guint having = line->len - 1;
    while (having - lacking > 1) {
        guint middle = (lacking + having) / 2;
        if (test_home_is_in(&carry->home, carry->repository, commit_at(line, middle)->tree))
            having = middle;
        else
            lacking = middle;
    }
    ui_note_once("the test came with %.12s, and is carried back to the commits before that",
                 commit_at(line, having)->id);
    Change addition = {commit_at(line, lacking)->tree, commit_at(line, having)->tree};
    return apply(carry, addition, true, tree, error);
}

/* What ctest starts is not known by name, so all the tests' sources beside it are kept. */
static bool keep_test(const Carry *carry, char **tree, GError **error)
{
    g_auto(GStrv) changed = paths_of(carry, (Change){*tree, carry->bad_tree}, error);
    g_auto(GStrv) kept = NULL;
    STRV_EACH (path, changed) {
        bool is_beside = carry->home.in_cmake && !is_cmake(*path) &&
                         is_in_directory_of(*path, carry->home.paths[0]) &&
                         profile_is_test_path(carry->profile, *path);
        if (is_beside || (!carry->home.in_cmake && strv_has(carry->home.paths, *path)))
            strv_add(&kept, *path);
    }
    if (kept)
        text_take(tree, edit_with_files_of(carry->repository, *tree, carry->bad_tree, kept, error));
    return changed && *tree;
}

char *carry_to(Carry *carry, const Test *test, const GPtrArray *line, guint index, GError **error)
{
    const char *own = commit_at(line, index)->tree;
    if (text_equal(own, carry->patched_tree))
        return g_strdup("");
    find_home(carry, test);
    g_autofree char *tree = g_strdup(own);
    Change patch = {carry->bad_tree, carry->patched_tree};
    if (!add_new_test(carry, line, index, &tree, error) ||
        (carry->keeps_tests && !keep_test(carry, &tree, error)) ||
        !apply(carry, patch, carry->tests_only, &tree, error))
        return NULL;
    GitCall compare = {.arguments = WORDS("diff-tree", "-p", "--binary", own, tree)};
    return repository_read_output(carry->repository, &compare, error);
}
