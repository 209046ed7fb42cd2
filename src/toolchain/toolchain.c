#include "toolchain/toolchain.h"

#include "base/text.h"
#include "exec/environment.h"
#include "source/snapshot.h"

void toolchain_free(Toolchain *toolchain)
{
    g_clear_pointer(&toolchain->in_use, lock_free);
    overlay_free(toolchain->overlay);
    g_free(toolchain->cached);
    g_free(toolchain->root);
    g_free(toolchain->compiler);
    g_free(toolchain->banner);
    g_free(toolchain);
}

/* Upstream's tests take the root to be two levels above the compiler, so only these will do. */
Toolchain *toolchain_at(Executor *exec, const char *directory)
{
    STRV_EACH (name, WORDS("bin/clang++", "bin/dpclang++", "bin/icpx")) {
        g_autofree char *compiler = path_join(directory, *name);
        if (!exec_finds(exec, compiler))
            continue;
        Toolchain *toolchain = g_new0(Toolchain, 1);
        toolchain->root = g_strdup(directory);
        toolchain->compiler = g_steal_pointer(&compiler);
        return toolchain;
    }
    return NULL;
}

void toolchain_add_to_paths(const Toolchain *toolchain, GStrv *environment)
{
    g_autofree char *programs = path_join(toolchain->root, "bin");
    g_autofree char *libraries = path_join(toolchain->root, "lib");
    environment_prepend(environment, "PATH", programs);
    environment_prepend(environment, "LD_LIBRARY_PATH", libraries);
}

/* An archive may have one directory around the toolchain. */
static Toolchain *find_in(Executor *exec, const char *directory)
{
    Toolchain *toolchain = toolchain_at(exec, directory);
    if (toolchain)
        return toolchain;
    g_auto(GStrv) inside = directory_glob(directory, "*");
    if (strv_count(inside) != 1)
        return NULL;
    return toolchain_at(exec, inside[0]);
}

Toolchain *toolchain_open(Executor *exec, const char *directory, GError **error)
{
    exec_share(exec, directory, SHARE_READ_ONLY);
    g_autoptr(Toolchain) toolchain = find_in(exec, directory);
    if (!toolchain) {
        fail(error, ERROR_UNANSWERED, "%s has no bin/clang++, bin/dpclang++ or bin/icpx",
             directory);
        return NULL;
    }

    g_auto(GStrv) environment = g_strdupv((char **)exec_environment(exec));
    toolchain_add_to_paths(toolchain, &environment);
    Step step = {.label = "toolchain",
                 .argv = WORDS(toolchain->compiler, "--version"),
                 .environment = environment};
    g_autoptr(StepOutput) version = exec_run(exec, &step, error);
    if (!version)
        return NULL;
    if (version->status != 0) {
        g_autofree char *complaint = step_complaint(version);
        fail(error, ERROR_UNANSWERED, "the toolchain cannot start here (--container may help): %s",
             complaint);
        return NULL;
    }
    toolchain->banner = g_strdup(version->text);
    return g_steal_pointer(&toolchain);
}

static bool mend(const char *cached, bool go_on_watching, bool *is_whole, GError **error)
{
    /* Replays that share the toolchain may come here together. */
    g_autofree char *originals = snapshot_originals(cached);
    g_autoptr(Lock) turn = lock_take(originals, LOCK_EXCLUSIVE, error);
    if (!turn)
        return false;
    *is_whole = true;
    if (!file_exists(cached))
        return snapshot_forget(cached, error);
    if (!snapshot_exists(cached))
        return snapshot_take(cached, error);
    if (snapshot_has_edits(cached)) {
        g_auto(GStrv) changes = snapshot_changes(cached);
        if (!snapshot_save_edits(cached, changes, "", "toolchain", error))
            return false;
    }
    *is_whole = snapshot_restore(cached, go_on_watching);
    return true;
}

bool toolchain_mend(const char *cached, bool *is_whole, GError **error)
{
    return mend(cached, false, is_whole, error);
}

bool toolchain_save_edits(const Toolchain *toolchain, GError **error)
{
    bool is_whole = false;
    return !toolchain || !toolchain->cached || mend(toolchain->cached, true, &is_whole, error);
}

bool toolchain_check_unchanged(const Toolchain *toolchain, GError **error)
{
    bool is_whole = true;
    if (toolchain && toolchain->cached && !toolchain_mend(toolchain->cached, &is_whole, error))
        return false;
    return is_whole ||
           fail(error, ERROR_UNANSWERED,
                "the cached toolchain was changed meanwhile; the next replay gets it anew");
}

bool toolchain_take_alone(const Toolchain *toolchain, GError **error)
{
    if (!toolchain || !toolchain->in_use)
        return true;
    /* Two that both kept their share would wait for each other. */
    lock_release(toolchain->in_use);
    return lock_wait(toolchain->in_use, LOCK_EXCLUSIVE, error);
}
