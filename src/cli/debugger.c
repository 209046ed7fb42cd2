#include "cli/debugger.h"

#include "base/shell.h"
#include "base/text.h"

/* An installed toolchain has its scripts beside its libraries, and a build tree in its sources. */
static char *find_script(const Bench *bench)
{
    const Build *build = bench->build;
    g_auto(GStrv) roots = NULL;
    if (build->tree)
        strv_add(&roots, build->tree->sources);
    if (build->toolchain)
        strv_add(&roots, build->toolchain->root);
    STRV_EACH (root, roots) {
        STRV_EACH (glob, bench->context->task->profile->gdb_scripts) {
            g_autofree char *inside = g_path_get_dirname(*glob);
            g_autofree char *directory = path_join(*root, inside);
            g_auto(GStrv) found = directory_glob(directory, text_basename(*glob));
            if (found)
                return g_strdup(found[0]);
        }
    }
    return NULL;
}

static bool only_wraps(const char *word)
{
    return strv_has(WORDS("not", "--crash", "env", "valgrind"), text_basename(word));
}

/* It debugs the first program of the command line, without the `not` that expects it to fail. */
GStrv debugger_command(const Scene *scene)
{
    g_autoptr(GPtrArray) parts = shell_parse(text_or(scene->command, ""));
    if (!parts->len)
        return NULL;
    const ShellCommand *first = parts->pdata[0];
    if (!strv_count(first->words))
        return NULL;

    GStrv argv = g_strdupv(WORDS("env"));
    strv_extend(&argv, first->assignments);
    char **program = first->words;
    for (; program[1]; program++) {
        if (strchr(*program, '='))
            strv_add(&argv, *program);
        else if (!only_wraps(*program))
            break;
    }
    strv_extend(&argv, WORDS("gdb", "-q"));
    g_autofree char *script = find_script(scene->bench);
    if (script)
        strv_extend(&argv, WORDS("-x", script));
    strv_add(&argv, "--args");
    strv_extend(&argv, program);
    return argv;
}
