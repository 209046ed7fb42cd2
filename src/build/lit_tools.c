#include "build/lit_tools.h"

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

char *lit_tools_find_lit(const Context *context, const char *checkout)
{
    const char *in_checkout = context->task->profile->lit;
    g_autofree char *own = path_join(checkout, in_checkout);
    if (in_checkout && exec_finds(context->exec, own))
        return g_steal_pointer(&own);

    /* It must be the Python script itself, and not a shell wrapper such as pyenv's. */
    g_autofree char *installed = exec_find_program(context->exec, "lit");
    if (installed && file_contains(installed, "import "))
        return g_steal_pointer(&installed);
    return find_llvm_tool(context->exec, "build/utils/lit/lit.py");
}

char *lit_tools_find_filecheck(Executor *exec)
{
    char *on_path = exec_find_program(exec, "FileCheck");
    if (on_path)
        return on_path;
    return find_llvm_tool(exec, "bin/FileCheck");
}
