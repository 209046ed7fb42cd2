#include "source/workspace.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/ui.h"

bool mark_is(const char *directory, const char *name, const char *value)
{
    g_autofree char *path = path_join(directory, name);
    g_autofree char *text = file_read(path, LIMIT_YAML_BYTES, NULL, NULL);
    return text && text_equal(text, value);
}

bool mark_write(const char *directory, const char *name, const char *value, GError **error)
{
    g_autofree char *path = path_join(directory, name);
    return file_write(path, value, error);
}

bool mark_remove(const char *directory, const char *name, GError **error)
{
    g_autofree char *path = path_join(directory, name);
    return tree_remove(path, error);
}

#define STATE_MARK "state"
#define TRIES_BEFORE_TELLING 20

static bool try_sharing(const Workspace *workspace)
{
    if (workspace->alone || !lock_try(workspace->lock, LOCK_SHARED))
        return false;
    if (mark_is(workspace->directory, STATE_MARK, workspace->state))
        return true;
    lock_release(workspace->lock);
    return false;
}

static bool acquire(Workspace *workspace, GError **error)
{
    workspace->lock = lock_open(workspace->directory, error);
    if (!workspace->lock)
        return false;
    for (int tries = 0; !lock_try(workspace->lock, LOCK_EXCLUSIVE); tries++) {
        workspace->shared = try_sharing(workspace);
        if (workspace->shared)
            return true;
        if (tries == TRIES_BEFORE_TELLING)
            ui_note("waiting for another cirepro to finish with the same checkout");
        /* The delay varies, so that two replays do not keep meeting each other's trial lock. */
        if (!interrupt_sleep(g_random_double_range(0.03, 0.07), error))
            return false;
    }
    if (!directory_make(workspace->sources, error))
        return false;
    workspace->was_ready =
        workspace->state && mark_is(workspace->directory, STATE_MARK, workspace->state);
    return mark_remove(workspace->directory, STATE_MARK, error);
}

Workspace *workspace_open(const Context *context, const char *kind, const Tree *tree,
                          const char *identity, const char *contents, GError **error)
{
    Executor *exec = context->exec;
    g_autofree char *digest = text_digest(identity);
    g_autofree char *entry = g_strconcat(text_or(tree->name, "local"), "-", digest, NULL);
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->directory = exec_cache_path(exec, kind, g_strdelimit(entry, "/", '-'));
    workspace->sources = path_join(workspace->directory, "src");
    workspace->tree = tree;
    /* After a shell, it may hold anything. */
    if (contents && !overrides_are_for_visit(context->task->overrides))
        workspace->state = g_strconcat(tree->id, "\n", contents, NULL);
    workspace->alone = !workspace->state || !task_needs_only_toolchain(context->task);
    exec_share(exec, workspace->directory, SHARE_WRITABLE);
    if (!exec_is_dry(exec) && !acquire(workspace, error))
        return NULL;
    return g_steal_pointer(&workspace);
}

void workspace_free(Workspace *workspace)
{
    g_clear_pointer(&workspace->lock, lock_free);
    g_free(workspace->directory);
    g_free(workspace->sources);
    g_strfreev(workspace->directories);
    g_free(workspace->state);
    g_free(workspace);
}

bool workspace_publish(const Workspace *workspace, GError **error)
{
    if (!workspace->state || !workspace->lock)
        return true;
    if (!mark_write(workspace->directory, STATE_MARK, workspace->state, error))
        return false;
    return workspace->alone || lock_wait(workspace->lock, LOCK_SHARED, error);
}
