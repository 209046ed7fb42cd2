#include "exec/exec.h"

#include "base/shell.h"
#include "base/text.h"
#include "exec/backend.h"

void exec_free(Executor *exec)
{
    if (exec->backend->clear)
        exec->backend->clear(exec);
    STRV_EACH (directory, exec->scratch)
        tree_remove(*directory, NULL);
    g_strfreev(exec->scratch);
    sandbox_free(exec->sandbox);
    g_free(exec->directory);
    g_free(exec->work);
    g_strfreev(exec->environment);
    g_free(exec->identity);
    g_free(exec);
}

GPtrArray *exec_run_together(Executor *exec, const Step *steps, guint count, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(step_output_free);
    for (guint i = 0; i < count; i++) {
        StepOutput *output = g_new0(StepOutput, 1);
        output->text = g_strdup("");
        output->log_path =
            g_strdup_printf("%s/%02u-%s.log", exec->directory, exec->steps + 1 + i, steps[i].label);
        g_ptr_array_add(outputs, output);
    }
    exec->steps += count;
    if (!exec->backend->run(exec, steps, outputs, error))
        return NULL;
    return g_steal_pointer(&outputs);
}

StepOutput *exec_run(Executor *exec, const Step *step, GError **error)
{
    g_autoptr(GPtrArray) outputs = exec_run_together(exec, step, 1, error);
    if (!outputs)
        return NULL;
    return g_ptr_array_steal_index(outputs, 0);
}

char *exec_query(Executor *exec, const Step *step)
{
    return exec->backend->query(exec, step);
}

char *exec_find_program(Executor *exec, const char *name)
{
    return exec->backend->find_program(exec, name);
}

bool exec_finds(Executor *exec, const char *path)
{
    return exec->backend->finds(exec, path);
}

bool exec_is_dry(const Executor *exec)
{
    return exec->dry;
}

bool exec_leaves_open(Executor *exec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    exec_comment(exec, "OPEN: %s", text);
    return exec_is_dry(exec);
}

bool exec_chore(Executor *exec, const Chore *chore, GError **error)
{
    return exec->backend->chore(exec, chore, error);
}

char *exec_spell(Executor *exec, const Step *step)
{
    return exec->backend->spell(exec, step);
}

/* These are the arguments of the small chores below. */
typedef struct {
    const char *path;
    const char *text;
    LockMode mode;
    Lock **lock;
} FileChore;

static bool write_file(void *data, GError **error)
{
    const FileChore *file = data;
    return file_write(file->path, file->text, error);
}

bool exec_write_file(Executor *exec, const char *path, const char *text, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(path);
    g_autofree char *make = shell_join(WORDS("mkdir", "-p", directory));
    g_autofree char *print = shell_join(WORDS("printf", "%s", text));
    g_autofree char *target = shell_quote(path);
    g_autofree char *script = g_strdup_printf("%s\n%s >%s", make, print, target);
    FileChore file = {.path = path, .text = text};
    return exec_chore(exec, &(Chore){write_file, &file, .script = script}, error);
}

bool exec_write_own_file(Executor *exec, const char *path, const char *text, GError **error)
{
    FileChore file = {.path = path, .text = text};
    return exec_chore(exec, &(Chore){write_file, &file}, error);
}

static bool make_directory(void *path, GError **error)
{
    return directory_make(path, error);
}

bool exec_make_directory(Executor *exec, const char *path, GError **error)
{
    g_autofree char *script = shell_join(WORDS("mkdir", "-p", path));
    return exec_chore(exec, &(Chore){make_directory, (char *)path, .script = script}, error);
}

static bool remove_tree(void *path, GError **error)
{
    return tree_remove(path, error);
}

bool exec_remove(Executor *exec, const char *path, GError **error)
{
    return exec_chore(exec, &(Chore){remove_tree, (char *)path}, error);
}

static bool take_lock(void *data, GError **error)
{
    const FileChore *file = data;
    *file->lock = lock_take(file->path, file->mode, error);
    return *file->lock != NULL;
}

bool exec_lock(Executor *exec, const char *name, LockMode mode, Lock **lock, GError **error)
{
    FileChore file = {.path = name, .mode = mode, .lock = lock};
    return exec_chore(exec, &(Chore){take_lock, &file}, error);
}

void exec_announce(const char *text, void *exec)
{
    ((Executor *)exec)->backend->announce(exec, text);
}

void exec_comment(Executor *exec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (exec->backend->comment)
        exec->backend->comment(exec, text);
}

void exec_share(Executor *exec, const char *directory, Sharing sharing)
{
    sandbox_allow(exec->sandbox, directory, sharing);
}

const Sandbox *exec_sandbox(const Executor *exec)
{
    return exec->sandbox->kind == SANDBOX_NONE ? NULL : exec->sandbox;
}

void exec_set_variables(Executor *exec, char *const *variables)
{
    map_merge(&exec->environment, variables);
}

GStrv exec_terminal_wrapper(Executor *exec, const char *directory, char *const *environment)
{
    if (!exec->backend->terminal_wrapper)
        return NULL;
    return exec->backend->terminal_wrapper(exec, directory, environment);
}

char *const *exec_environment(const Executor *exec)
{
    return exec->environment;
}

const char *exec_identity(const Executor *exec)
{
    return exec->identity;
}

char *exec_path(const Executor *exec, const char *name)
{
    return path_join(exec->work, name);
}

char *exec_report_path(const Executor *exec, guint ahead, const char *name)
{
    return g_strdup_printf("%s/%02u-%s", exec->work, exec->steps + 1 + ahead, name);
}

char *exec_cache_path(const Executor *exec, const char *kind, const char *entry)
{
    return exec->backend->cache_entry(exec, kind, entry);
}
