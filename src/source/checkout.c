#include "source/checkout.h"

#include "base/pattern.h"
#include "base/text.h"
#include "source/checkout_script.h"
#include "source/snapshot.h"
#include "source/workspace.h"

#include <glib/gstdio.h>

#define TREE_MARK "tree"
#define WHOLE_TREE ""

/* Of a build tree, the files that people edit by hand. git has the originals of the checkout. */
#define HANDMADE                                                                                   \
    "^(?!src/|.*/CMakeFiles/).+/.+\\.(?:[ch](?:pp|xx|c)?|cl|inc|def|ll|py|sh|cfg|txt|md|patch)$|/CTestTestfile\\.cmake$"

static char *const *directories_of(const Workspace *workspace)
{
    static char *const whole[] = {WHOLE_TREE, NULL};
    return workspace->directories ? workspace->directories : whole;
}

static char *index_of(const Workspace *workspace, const char *directory)
{
    g_autofree char *name = g_strconcat("index-", directory, NULL);
    return path_join(workspace->directory, g_strdelimit(name, "/", '-'));
}

/* An index that git cannot read would fail every later checkout too, so it is made again. */
static bool read_tree(Repository *repository, const GitCall *read, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    if (repository_run(repository, read, &trouble))
        return true;
    GitCall try_index = {WORDS("ls-files", "--unmerged"), read->index, read->work_tree};
    if (!error_is(trouble, ERROR_SYSTEM) || repository_run(repository, &try_index, NULL))
        return fail_with(error, &trouble);
    g_unlink(read->index);
    return repository_run(repository, read, error);
}

static bool check_out_directory(const Workspace *workspace, const char *directory, bool keep_others,
                                GError **error)
{
    const Tree *tree = workspace->tree;
    g_autofree char *target = path_join(workspace->sources, directory);
    bool present = true;
    if (*directory && !repository_has_path(tree->repository, tree->id, directory, &present, error))
        return false;
    if (!present)
        return tree_remove(target, error);
    if (!directory_make(target, error))
        return false;

    /* We hold the workspace alone, so a lock on its index is what a killed git left. */
    g_autofree char *index = index_of(workspace, directory);
    g_autofree char *stale_lock = g_strconcat(index, ".lock", NULL);
    g_unlink(stale_lock);

    g_autofree char *object = g_strconcat(tree->id, ":", directory, NULL);
    GitCall read = {WORDS("read-tree", "--reset", "-u", object), index, target};
    if (!read_tree(tree->repository, &read, error))
        return false;
    if (keep_others)
        return true;
    GitCall clean = {WORDS("clean", "-ffdxq"), index, target};
    return repository_run(tree->repository, &clean, error);
}

/* Removes what lies beside the directories of a partial checkout. `inside` is "" or ends in a
 * slash. */
static bool remove_beside(const Workspace *workspace, const char *inside, GError **error)
{
    g_autofree char *directory = path_join(workspace->sources, inside);
    g_auto(GStrv) names = directory_list(directory);
    STRV_EACH (name, names) {
        g_autofree char *child = g_strconcat(inside, *name, NULL);
        g_autofree char *below = g_strconcat(child, "/", NULL);
        g_autofree char *path = path_join(directory, *name);
        if (strv_has(workspace->directories, child))
            continue;
        bool leads_on = false;
        STRV_EACH (wanted, workspace->directories)
            leads_on |= g_str_has_prefix(*wanted, below);
        if (!(leads_on ? remove_beside(workspace, below, error) : tree_remove(path, error)))
            return false;
    }
    return true;
}

static bool check_out(const Workspace *workspace, GError **error)
{
    const char *marked = workspace->directory;
    bool same_tree = mark_is(marked, TREE_MARK, workspace->tree->id);
    if (!same_tree && !mark_remove(marked, TREE_MARK, error))
        return false;
    /* A build may write among its sources, and toolchain/leftovers.h tells those files from strays.
     */
    bool keep_others = same_tree && file_exists_in(marked, "build");
    if (workspace->directories && !remove_beside(workspace, "", error))
        return false;
    STRV_EACH (directory, directories_of(workspace))
        if (!check_out_directory(workspace, *directory, keep_others, error))
            return false;
    return same_tree || mark_write(marked, TREE_MARK, workspace->tree->id, error);
}

bool checkout_tree(const Context *context, const Workspace *workspace, GError **error)
{
    if (!exec_is_dry(context->exec))
        return check_out(workspace, error);
    checkout_script(context, workspace);
    return true;
}

/* Runs git on the part of the checkout in which a directory of the tree lies. */
static GStrv run_on(const Workspace *workspace, const char *directory, char *const *arguments,
                    GError **error)
{
    const char *part = workspace->directories ? directory : WHOLE_TREE;
    g_autofree char *index = index_of(workspace, part);
    g_autofree char *top = path_join(workspace->sources, part);
    g_auto(GStrv) words = g_strdupv((char **)arguments);
    strv_extend(&words, WORDS("--", *part || !*directory ? "." : directory));
    return repository_list(workspace->tree->repository, &(GitCall){words, index, top}, error);
}

bool checkout_is_pristine(const Workspace *workspace, char *const *directories)
{
    STRV_EACH (directory, directories) {
        char **list = WORDS("ls-files", "-z", "--modified", "--others", "--exclude=__pycache__");
        g_auto(GStrv) differing = run_on(workspace, *directory, list, NULL);
        if (strv_count(differing))
            return false;
    }
    return true;
}

bool checkout_restore(const Workspace *workspace, char *const *directories, GError **error)
{
    if (!check_out(workspace, error))
        return false;
    STRV_EACH (directory, directories) {
        g_auto(GStrv) printed = run_on(workspace, *directory, WORDS("clean", "-ffdxq"), error);
        if (!printed)
            return false;
    }
    return true;
}

bool checkout_begin_edits(const Workspace *workspace, GError **error)
{
    return snapshot_begin_edits(workspace->directory, HANDMADE, error);
}

/* A file whose original git cannot give is saved whole, so a failure here loses nothing. */
static void fetch_originals(const Workspace *workspace, char *const *files, const char *directory)
{
    g_autofree char *part = path_join("src", directory, "/");
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    STRV_EACH (file, files)
        if (text_after(*file, part))
            g_strv_builder_add(builder, text_after(*file, part));
    g_auto(GStrv) names = g_strv_builder_end(builder);
    if (!*names)
        return;
    g_autoptr(GString) input = git_join_entries(names);
    g_autofree char *originals = snapshot_originals(workspace->directory);
    g_autofree char *prefix = g_strconcat("--prefix=", originals, "/", part, NULL);
    g_autofree char *index = index_of(workspace, directory);
    GitCall call = {WORDS("checkout-index", "-fqz", "--stdin", prefix), index, workspace->directory,
                    input->str, input->len};
    repository_run(workspace->tree->repository, &call, NULL);
}

bool checkout_save_edits(const Workspace *workspace, GError **error)
{
    const char *root = workspace->directory;
    if (!snapshot_has_edits(root))
        return true;
    g_auto(GStrv) changes = snapshot_changes(root);
    g_auto(GStrv) sources = NULL;
    g_auto(GStrv) built = NULL;
    g_auto(GStrv) spoilt = NULL;
    STRV_EACH (file, changes) {
        if (text_after(*file, "src/"))
            strv_add(&sources, *file);
        else if (pattern_match(HANDMADE, *file, NULL))
            strv_add(&built, *file);
        g_autofree char *suite = pattern_capture("^(" STANDALONE_PREFIX "\\w+)/", *file);
        if (suite)
            strv_add_once(&spoilt, suite);
    }
    STRV_EACH (directory, directories_of(workspace))
        fetch_originals(workspace, sources, *directory);
    if (!snapshot_save_edits(root, sources, "src/", "sources", error) ||
        !snapshot_save_edits(root, built, "", "build", error))
        return false;
    STRV_EACH (suite, spoilt) {
        g_autofree char *path = path_join(root, *suite);
        if (!tree_remove(path, error))
            return false;
    }
    return snapshot_forget(root, error);
}

static GStrv paths_from_index(const Workspace *workspace, char *const *arguments)
{
    g_autofree char *index = index_of(workspace, WHOLE_TREE);
    if (!file_exists(index))
        return NULL;
    GitCall call = {arguments, index, workspace->sources};
    GStrv paths = repository_list(workspace->tree->repository, &call, NULL);
    for (char **path = paths; path && *path; path++)
        text_take(path, path_join(workspace->sources, *path));
    return paths;
}

GStrv checkout_files(const Workspace *workspace)
{
    return paths_from_index(workspace, WORDS("ls-files", "-z"));
}

GStrv checkout_leaving_files(const Workspace *workspace)
{
    const char *tree = workspace->tree->id;
    if (mark_is(workspace->directory, TREE_MARK, tree))
        return NULL;
    return paths_from_index(
        workspace, WORDS("diff-index", "--cached", "--name-only", "-z", "--diff-filter=A", tree));
}
