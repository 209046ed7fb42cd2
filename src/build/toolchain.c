#include "build/toolchain.h"

#include "base/text.h"
#include "exec/environment.h"

void toolchain_free(Toolchain *toolchain)
{
    g_clear_pointer(&toolchain->in_use, lock_free);
    overlay_free(toolchain->overlay);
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
