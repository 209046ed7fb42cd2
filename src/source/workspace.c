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

/* This one is there while the holder has done its building, and only runs tests or a shell. */
#define BUILT_MARK "in-use"
#define COST_MARK "seconds" /* the longest that it has taken to fill the workspace */

#define MOST_COPIES 4
#define MOST_COPY_SECONDS 600
#define GRACE_SECONDS 2 /* Most tests are over by then. */

static bool try_sharing(const Workspace *workspace)
{
    if (workspace->alone || !lock_try(workspace->lock, LOCK_SHARED))
        return false;
    if (mark_is(workspace->directory, STATE_MARK, workspace->state))
        return true;
    lock_release(workspace->lock);
    return false;
}

static double cost_of(const char *directory)
{
    g_autofree char *path = path_join(directory, COST_MARK);
    g_autofree char *text = file_read(path, KIB, NULL, NULL);
    return g_ascii_strtod(text_or(text, "0"), NULL);
}

static bool try_copy(Workspace *workspace, const char *directory, GError **error)
{
    text_set(&workspace->directory, directory);
    g_clear_pointer(&workspace->lock, lock_free);
    workspace->lock = lock_open(directory, error);
    if (!workspace->lock)
        return false;
    if (lock_try(workspace->lock, LOCK_EXCLUSIVE))
        return true;
    workspace->shared = try_sharing(workspace);
    return workspace->shared;
}

/* Takes the first of the copies that is free. It is better to wait for a build that is under way
 * than to do it twice, so a new copy is begun only beside tests, and only if it is cheap. */
static bool try_copies(Workspace *workspace, char *const *copies, bool may_begin, GError **error)
{
    const char *unused = NULL;
    STRV_EACH (copy, copies) {
        if (copy != copies && !file_exists(*copy)) {
            unused = text_or(unused, *copy);
            continue;
        }
        if (try_copy(workspace, *copy, error) || !workspace->lock)
            return workspace->lock;
        may_begin &= file_exists_in(*copy, BUILT_MARK) && cost_of(*copy) <= MOST_COPY_SECONDS;
    }
    return may_begin && unused && try_copy(workspace, unused, error);
}

static bool wait_for_one(Workspace *workspace, char *const *copies, GError **error)
{
    double patience = clock_seconds() + GRACE_SECONDS;
    double time_to_tell = patience + 1;
    while (!try_copies(workspace, copies, clock_seconds() > patience, error)) {
        double now = clock_seconds();
        if (!workspace->lock)
            return false;
        if (!file_exists_in(*copies, BUILT_MARK))
            patience = now + GRACE_SECONDS;
        if (now > time_to_tell)
            ui_note_once("waiting for another cirepro to finish with the same checkout");
        /* The delay varies, so that two replays do not keep meeting each other's trial lock. */
        if (!interrupt_sleep(g_random_double_range(0.03, 0.07), error))
            return false;
    }
    return true;
}

static bool begin_work(Workspace *workspace, GError **error)
{
    workspace->taken_at = clock_seconds();
    if (!directory_make(workspace->sources, error) ||
        !mark_remove(workspace->directory, BUILT_MARK, error))
        return false;
    workspace->was_ready =
        workspace->state && mark_is(workspace->directory, STATE_MARK, workspace->state);
    return mark_remove(workspace->directory, STATE_MARK, error);
}

/* The cells of a matrix, which share their compiled tests, are meant to share their build too. A
 * toolchain's tree is too large to have twice, however quick its last builds were. */
static GStrv list_copies(const Context *context, const char *kind, const char *entry)
{
    GStrv copies = NULL;
    strv_take(&copies, exec_cache_path(context->exec, kind, entry));
    bool is_toolchain = text_equal(kind, "builds") && task_builds_toolchain(context->task);
    if (is_toolchain || context->task->overrides->mode.compiled)
        return copies;
    for (int i = 2; i <= MOST_COPIES; i++) {
        g_autofree char *numbered = g_strdup_printf("%s-%d", entry, i);
        strv_take(&copies, exec_cache_path(context->exec, kind, numbered));
    }
    return copies;
}

Workspace *workspace_open(const Context *context, const char *kind, const Tree *tree,
                          const char *identity, const char *contents, GError **error)
{
    Executor *exec = context->exec;
    g_autofree char *digest = text_digest(identity);
    g_autofree char *entry = g_strconcat(text_or(tree->name, "local"), "-", digest, NULL);
    g_auto(GStrv) copies = list_copies(context, kind, g_strdelimit(entry, "/", '-'));
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);
    workspace->tree = tree;
    /* After a shell, it may hold anything. */
    if (contents && !overrides_are_for_visit(context->task->overrides))
        workspace->state = g_strconcat(tree->id, "\n", contents, NULL);
    workspace->alone = !workspace->state || !task_needs_only_toolchain(context->task);
    if (exec_is_dry(exec))
        workspace->directory = g_strdup(copies[0]);
    else if (!wait_for_one(workspace, copies, error))
        return NULL;
    workspace->sources = path_join(workspace->directory, "src");
    exec_share(exec, workspace->directory, SHARE_WRITABLE);
    if (workspace->lock && !workspace->shared && !begin_work(workspace, error))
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
    if (!workspace->lock)
        return true;
    double seconds = MAX(cost_of(workspace->directory), clock_seconds() - workspace->taken_at);
    g_autofree char *cost = g_strdup_printf("%.0f", seconds);
    if (!mark_write(workspace->directory, COST_MARK, cost, error) ||
        !mark_write(workspace->directory, BUILT_MARK, "", error))
        return false;
    if (!workspace->state)
        return true;
    if (!mark_write(workspace->directory, STATE_MARK, workspace->state, error))
        return false;
    return workspace->alone || lock_wait(workspace->lock, LOCK_SHARED, error);
}
