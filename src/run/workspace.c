#include "run/workspace.h"

#include "base/interrupt.h"
#include "base/limits.h"
#include "run/step.h"

#include <glib/gstdio.h>

bool mark_is(const char *directory, const char *name, const char *value)
{
    g_autofree char *path = path_join(directory, name);
    g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    return text && text_equal(text, value);
}

bool mark_write(const char *directory, const char *name, const char *value, GError **error)
{
    g_autofree char *path = path_join(directory, name);
    return value ? file_write(path, value, error) : tree_remove(path, error);
}

static bool acquire(Workspace *workspace, GError **error)
{
    for (int tries = 0; !lock_try(workspace->lock, LOCK_EXCLUSIVE); tries++) {
        workspace->shared = workspace->state && lock_try(workspace->lock, LOCK_SHARED) &&
                            mark_is(workspace->directory, "state", workspace->state);
        if (workspace->shared)
            return true;
        lock_release(workspace->lock);
        if (tries == 20)
            ui_note("waiting for another cirepro to finish with %s", workspace->directory);
        if (!interrupt_sleep(g_random_double_range(0.03, 0.07), error))
            return false;
    }
    return directory_make(workspace->sources, error) &&
           mark_write(workspace->directory, "state", NULL, error);
}

Workspace *workspace_open(Run *run, const char *kind, const Tree *tree, const char *identity,
                          const char *contents, GError **error)
{
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    g_autofree char *digest = text_digest(identity);
    g_autofree char *entry =
        g_strdelimit(g_strconcat(text_or(tree->name, "local"), "-", digest, NULL), "/", '-');
    workspace->directory = run->plan ? path_join(run->directory, kind) : cache_path(kind, entry);
    workspace->sources = path_join(workspace->directory, "src");
    if (run->plan)
        return g_steal_pointer(&workspace);

    strv_addf(&run->mounts, "rw=%s", workspace->directory);
    workspace->state = contents ? g_strconcat(tree->id, "\n", contents, NULL) : NULL;
    workspace->lock = lock_open(workspace->directory, error);
    if (!workspace->lock)
        return NULL;
    g_ptr_array_add(run->locks, workspace->lock);
    return acquire(workspace, error) ? g_steal_pointer(&workspace) : NULL;
}

void workspace_free(Workspace *workspace)
{
    g_free(workspace->directory);
    g_free(workspace->sources);
    g_free(workspace->state);
    g_free(workspace);
}

static void plan_check_out(Run *run, const Workspace *workspace, const Tree *tree,
                           char *const *directories)
{
    const Overrides *overrides = run->overrides;
    const char *sources = workspace->sources;
    g_autofree char *url = overrides->source && text_equal(tree->name, run->source.name)
                               ? g_strdup(overrides->source)
                               : repository_url(tree->name);
    g_string_append(run->plan, "\n# source\n");
    plan_command(run, WORDS("git", "init", "--quiet", sources));
    g_auto(GStrv) sparse = g_strdupv(WORDS("git", "-C", sources, "sparse-checkout", "set"));
    strv_extend(&sparse, directories);
    if (directories)
        plan_command(run, sparse);
    plan_command(run,
                 WORDS("git", "-C", sources, "fetch", "--quiet", "--depth=1", "--", url, tree->id));
    plan_command(run, WORDS("git", "-C", sources, "checkout", "--quiet", "--force", "--detach",
                            "FETCH_HEAD"));
    if (overrides->patch)
        plan_command(run, WORDS("git", "-C", sources, "apply", overrides->patch));
    if (overrides->working_tree)
        plan_comment(run, "OPEN: the uncommitted changes of %s", overrides->source);
}

static char *index_of(const Workspace *workspace, const char *directory)
{
    g_autofree char *name = g_strdelimit(g_strconcat("index-", directory, NULL), "/", '-');
    return path_join(workspace->directory, name);
}

/* git rewrites only the files that differ, so a build of a nearby commit is incremental. */
static bool check_out_directory(const Workspace *workspace, const Tree *tree, const char *directory,
                                GError **error)
{
    g_autofree char *target = path_join(workspace->sources, directory);
    if (*directory && !repository_has_path(tree->repository, tree->id, directory))
        return tree_remove(target, error);
    g_autofree char *index = index_of(workspace, directory);
    g_autofree char *leftover = g_strconcat(index, ".lock", NULL);
    g_autofree char *object = g_strconcat(tree->id, ":", directory, NULL);
    g_unlink(leftover);
    if (!directory_make(target, error))
        return false;
    g_autofree char *read =
        repository_git(tree->repository,
                       &(GitCall){.arguments = WORDS("read-tree", "--reset", "-u", object),
                                  .index = index,
                                  .work_tree = target},
                       error);
    if (!read || workspace->same_tree)
        return read;
    g_autofree char *cleaned = repository_git(
        tree->repository,
        &(GitCall){.arguments = WORDS("clean", "-ffdxq"), .index = index, .work_tree = target},
        error);
    return cleaned;
}

bool workspace_check_out(Run *run, Workspace *workspace, const Tree *tree, char *const *directories,
                         GError **error)
{
    if (run->plan) {
        plan_check_out(run, workspace, tree, directories);
        return true;
    }
    workspace->same_tree = mark_is(workspace->directory, "tree", tree->id);
    if (!workspace->same_tree && !mark_write(workspace->directory, "tree", NULL, error))
        return false;
    STRV_EACH (directory, (directories ? directories : WORDS("")))
        if (!check_out_directory(workspace, tree, *directory, error))
            return false;
    return workspace->same_tree || mark_write(workspace->directory, "tree", tree->id, error);
}

GStrv workspace_files_not_in(const Workspace *workspace, const Tree *tree)
{
    g_autofree char *index = index_of(workspace, "");
    if (!file_exists(index) || mark_is(workspace->directory, "tree", tree->id))
        return NULL;
    g_autofree char *listed = repository_git(
        tree->repository,
        &(GitCall){.arguments = WORDS("-c", "core.quotePath=false", "diff-index", "--cached",
                                      "--name-only", "--diff-filter=A", tree->id),
                   .index = index,
                   .work_tree = workspace->sources},
        NULL);
    g_auto(GStrv) names = g_strsplit(text_or(listed, ""), "\n", -1);
    GStrv files = NULL;
    STRV_EACH (name, names)
        if (**name)
            strv_take(&files, path_join(workspace->sources, *name));
    return files;
}

bool workspace_publish(const Run *run, Workspace *workspace, GError **error)
{
    if (run->plan || !workspace->state)
        return true;
    return mark_write(workspace->directory, "state", workspace->state, error) &&
           lock_wait(workspace->lock, LOCK_SHARED, error);
}
