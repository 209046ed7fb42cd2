#include "exec/backend.h"

#include "base/shell.h"
#include "base/text.h"
#include "exec/environment.h"

void *exec_new(size_t size, const Backend *backend, const char *directory)
{
    Executor *exec = g_malloc0(size);
    exec->backend = backend;
    exec->directory = g_strdup(directory);
    exec->work = g_strdup(directory);
    exec->sandbox = sandbox_new();
    exec->environment = environment_of_host();
    exec->identity = g_strdup("");
    return exec;
}

GStrv exec_step_environment(const Executor *exec, const Step *step)
{
    GStrv environment = NULL;
    if (step->environment)
        environment = g_strdupv((char **)step->environment);
    else
        environment = g_strdupv(exec->environment);
    map_merge(&environment, step->variables);
    return environment;
}

char *exec_spell_plainly(Executor *exec, const Step *step)
{
    g_auto(GStrv) environment = exec_step_environment(exec, step);
    g_auto(GStrv) settings = NULL;
    if (step->directory)
        strv_extend(&settings, WORDS("-C", step->directory));
    STRV_EACH (entry, exec->environment) {
        g_autofree char *name = entry_name(*entry);
        if (!map_get(environment, name))
            strv_extend(&settings, WORDS("-u", name));
    }
    STRV_EACH (entry, environment)
        if (!strv_has(exec->environment, *entry))
            strv_add(&settings, *entry);

    g_auto(GStrv) words = NULL;
    if (settings)
        strv_add(&words, "env");
    strv_extend(&words, settings);
    if (step->by_hand)
        strv_extend(&words, step->by_hand);
    else
        strv_extend(&words, step->argv);
    return shell_join(words);
}
