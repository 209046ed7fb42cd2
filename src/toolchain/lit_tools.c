#include "toolchain/lit_tools.h"

#include "base/text.h"

/* Debian keeps LLVM's test tools off PATH, in a directory for each version. The newest is taken. */
static char *find_llvm_tool(Executor *exec, const char *tool)
{
    g_auto(GStrv) versions = directory_glob("/usr/lib", "llvm-??");
    for (guint i = strv_count(versions); i > 0; i--) {
        g_autofree char *path = path_join(versions[i - 1], tool);
        if (file_exists(path) && exec_finds(exec, path))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static bool is_python_script(const char *path)
{
    return path && file_contains(path, "import ");
}

/* We start lit's script with python3. What PATH has may be a version manager's shell wrapper, as
 * pyenv's and asdf's are, and then the interpreter knows where its own scripts are. */
static char *find_installed_lit(Executor *exec)
{
    g_autofree char *on_path = exec_find_program(exec, "lit");
    if (is_python_script(on_path))
        return g_steal_pointer(&on_path);
    Step step = {.argv = WORDS("python3", "-c",
                               "import lit.main, sysconfig; print(sysconfig.get_path('scripts'))"),
                 .directory = "/"};
    g_autofree char *printed = exec_query(exec, &step);
    if (!printed || !*printed)
        return NULL;
    g_autofree char *script = path_join(g_strstrip(printed), "lit");
    if (!is_python_script(script))
        return NULL;
    return g_steal_pointer(&script);
}

char *lit_tools_find_lit(const Context *context, const char *checkout)
{
    const char *in_checkout = context->task->profile->lit;
    g_autofree char *own = path_join(checkout, in_checkout);
    if (in_checkout && exec_finds(context->exec, own))
        return g_steal_pointer(&own);

    char *installed = find_installed_lit(context->exec);
    if (installed)
        return installed;
    return find_llvm_tool(context->exec, "build/utils/lit/lit.py");
}

char *lit_tools_find_filecheck(Executor *exec)
{
    char *on_path = exec_find_program(exec, "FileCheck");
    if (on_path)
        return on_path;
    return find_llvm_tool(exec, "bin/FileCheck");
}
