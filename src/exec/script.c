#include "exec/script.h"

#include "base/process.h"
#include "base/text.h"
#include "exec/backend.h"

static const char preamble[] =
    "#!/bin/sh\n"
    "# cirepro's plan. A real run works in its cache, and settles what is marked OPEN.\n"
    "set -eu\n";

typedef struct {
    Executor base;
    GString *text;
} Script;

static GString *text_of(Executor *exec)
{
    return ((Script *)exec)->text;
}

/* A stranger's words must not leave the comment. */
static void script_comment(Executor *exec, const char *text)
{
    g_autofree char *one_line = g_strdelimit(g_strdup(text), "\r\n", ' ');
    g_string_append_printf(text_of(exec), "# %s\n", one_line);
}

static bool script_run(Executor *exec, const Step *steps, const GPtrArray *outputs,
                       G_GNUC_UNUSED GError **error)
{
    GString *text = text_of(exec);
    bool together = outputs->len > 1;
    g_string_append_c(text, '\n');
    script_comment(exec, steps[0].label);
    for (guint i = 0; i < outputs->len; i++) {
        g_autofree char *line = exec_spell_plainly(exec, &steps[i]);
        g_string_append(text, line);
        if (together)
            g_string_append(text, " &");
        g_string_append_c(text, '\n');
    }
    if (together)
        g_string_append(text, "wait\n");
    return true;
}

static char *script_query(G_GNUC_UNUSED Executor *exec, G_GNUC_UNUSED const Step *step)
{
    return NULL;
}

static char *script_find_program(Executor *exec, const char *name)
{
    return process_find_program(name, exec->environment);
}

static bool script_finds(Executor *exec, const char *path)
{
    return g_str_has_prefix(path, exec->directory) || file_exists(path);
}

static bool script_chore(Executor *exec, const Chore *chore, G_GNUC_UNUSED GError **error)
{
    if (chore->script)
        g_string_append_printf(text_of(exec), "%s\n", chore->script);
    if (chore->open)
        exec_comment(exec, "OPEN: %s", chore->open);
    return true;
}

static char *script_cache_path(const Executor *exec, const char *kind,
                               G_GNUC_UNUSED const char *entry)
{
    return exec_path(exec, kind);
}

static const Backend script_backend = {
    .run = script_run,
    .query = script_query,
    .find_program = script_find_program,
    .finds = script_finds,
    .chore = script_chore,
    .spell = exec_spell_plainly,
    .announce = script_comment,
    .cache_entry = script_cache_path,
    .comment = script_comment,
};

Executor *script_executor_new(const char *directory, GString *text)
{
    Script *script = exec_new(sizeof(Script), &script_backend, directory);
    script->text = g_string_append(text, preamble);
    script->base.dry = true;
    return &script->base;
}
