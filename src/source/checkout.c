#include "source/checkout.h"

#include "base/text.h"
#include "source/checkout_script.h"
#include "source/mark.h"

#include <glib/gstdio.h>

#define TREE_MARK "tree"
#define WHOLE_TREE ""

typedef struct {
    const Workspace *workspace;
    const Tree *tree;
    char *const *directories;
} Checkout;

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

static bool check_out_directory(const Checkout *checkout, const char *directory, bool same_tree,
                                GError **error)
{
    const Tree *tree = checkout->tree;
    g_autofree char *target = path_join(checkout->workspace->sources, directory);
    bool present = true;
    if (*directory && !repository_has_path(tree->repository, tree->id, directory, &present, error))
        return false;
    if (!present)
        return tree_remove(target, error);
    if (!directory_make(target, error))
        return false;

    /* We hold the workspace alone, so a lock on its index is what a killed git left. */
    g_autofree char *index = index_of(checkout->workspace, directory);
    g_autofree char *stale_lock = g_strconcat(index, ".lock", NULL);
    g_unlink(stale_lock);

    g_autofree char *object = g_strconcat(tree->id, ":", directory, NULL);
    GitCall read = {WORDS("read-tree", "--reset", "-u", object), index, target};
    if (!read_tree(tree->repository, &read, error))
        return false;
    if (same_tree)
        return true;
    GitCall clean = {WORDS("clean", "-ffdxq"), index, target};
    return repository_run(tree->repository, &clean, error);
}

static bool check_out(void *data, GError **error)
{
    const Checkout *checkout = data;
    const char *marked = checkout->workspace->directory;
    bool same_tree = mark_is(marked, TREE_MARK, checkout->tree->id);
    if (!same_tree && !mark_remove(marked, TREE_MARK, error))
        return false;
    STRV_EACH (directory, checkout->directories)
        if (!check_out_directory(checkout, *directory, same_tree, error))
            return false;
    if (same_tree)
        return true;
    return mark_write(marked, TREE_MARK, checkout->tree->id, error);
}

bool checkout_tree(const Context *context, const Workspace *workspace, const Tree *tree,
                   char *const *directories, GError **error)
{
    g_autofree char *script = checkout_script(context->task, tree, workspace->sources, directories);
    Checkout checkout = {workspace, tree, WORDS(WHOLE_TREE)};
    if (directories)
        checkout.directories = directories;
    return exec_chore(context->exec, &(Chore){check_out, &checkout, .script = script}, error);
}

GStrv checkout_files_not_in(const Workspace *workspace, const Tree *tree)
{
    g_autofree char *index = index_of(workspace, WHOLE_TREE);
    if (!file_exists(index) || mark_is(workspace->directory, TREE_MARK, tree->id))
        return NULL;
    GitCall added = {
        WORDS("diff-index", "--cached", "--name-only", "-z", "--diff-filter=A", tree->id), index,
        workspace->sources};
    g_auto(GStrv) names = repository_list(tree->repository, &added, NULL);
    GStrv files = NULL;
    STRV_EACH (name, names)
        strv_take(&files, path_join(workspace->sources, *name));
    return files;
}
