#include "exec/exec.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/ui.h"
#include "exec/engine.h"
#include "exec/environment.h"
#include "exec/executor.h"

#include <unistd.h>

#define COMPLAINT_CHARS 300
#define QUERY_SECONDS 60

void step_output_free(void *output)
{
    StepOutput *step = output;
    if (!step)
        return;
    g_free(step->text);
    g_free(step->log_path);
    g_free(step);
}

/* Returns the lines in which the program most likely said what went wrong. */
static char *find_complaint(const char *text)
{
    /* CMake puts its message below a heading, and Python puts it after the traceback. */
    static const char *const patterns[] = {
        "(?m)^(CMake Error.*(?:\\n+ +\\S.*){0,3})",
        "(?ms)^Traceback .*^(\\w[\\w.]*(?:Error|Exception)\\b[^\\n]*)",
        "(?m)((?:fatal|error): .*)$",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        char *complaint = pattern_capture(patterns[i], text);
        if (complaint)
            return complaint;
    }
    return text_last_lines(text, 1);
}

char *step_complaint(const StepOutput *output)
{
    g_autofree char *lines = find_complaint(output->text);
    g_autofree char *one_line = pattern_replace("\\s+", lines, " ");
    g_autofree char *words = text_shorten(one_line, COMPLAINT_CHARS);
    if (!*words)
        text_set(&words, "it printed nothing");
    return g_strdup_printf("%s (see %s)", words, output->log_path);
}

Executor *exec_new(const char *directory)
{
    Executor *exec = g_new0(Executor, 1);
    exec->directory = g_strdup(directory);
    exec->work = g_strdup(directory);
    exec->sandbox = sandbox_new();
    exec->environment = environment_of_host();
    exec->identity = g_strdup("");
    return exec;
}

Executor *exec_new_dry(const char *directory, GString *script)
{
    Executor *exec = exec_new(directory);
    exec->script = script;
    exec_script(exec, "#!/bin/sh");
    exec_comment(exec,
                 "cirepro's plan. A real run works in its cache, and settles what is marked OPEN.");
    exec_script(exec, "set -eu");
    return exec;
}

void exec_free(Executor *exec)
{
    STRV_EACH (directory, exec->scratch)
        tree_remove(*directory, NULL);
    g_strfreev(exec->scratch);
    sandbox_free(exec->sandbox);
    g_free(exec->spared);
    g_strfreev(exec->set_aside);
    g_free(exec->directory);
    g_free(exec->work);
    g_strfreev(exec->environment);
    g_free(exec->identity);
    g_free(exec->engine);
    g_strfreev(exec->engine_options);
    g_free(exec->image);
    g_free(exec);
}

bool exec_is_dry(const Executor *exec)
{
    return exec->script;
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

/* A stranger's words must not leave the comment. */
void exec_comment(Executor *exec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    exec_script(exec, "# %s", g_strdelimit(text, "\r\n", ' '));
}

void exec_script(Executor *exec, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (exec->script)
        g_string_append_printf(exec->script, "%s\n", text);
}

void exec_announce(const char *text, void *exec)
{
    if (exec_is_dry(exec))
        exec_comment(exec, "%s", text);
    else
        ui_note_once("%s", text);
}

/* What goes before a command to run it in the image. engine.h says what `remarks` is. */
static GStrv container_wrapper(const Executor *exec, char *const *options, const char *directory,
                               const char *remarks, char *const *environment)
{
    GStrv argv = g_strdupv(WORDS(exec->engine, "run", "--rm"));
    strv_extend(&argv, options);
    strv_extend(&argv, exec->engine_options);
    g_autofree char *cache = cache_path("/");
    STRV_EACH (shared, exec->sandbox->writable)
        engine_add_volume(&argv, *shared, SHARE_WRITABLE, true);
    STRV_EACH (shared, exec->sandbox->readable)
        if (path_check_links(*shared, NULL))
            engine_add_volume(&argv, *shared, SHARE_READ_ONLY, path_is_within(*shared, cache));
    STRV_EACH (entry, exec->sandbox->mounts) {
        g_autofree char *place = entry_name(*entry);
        strv_addf(&argv, "--volume=%s:%s:rw,z", entry_value(*entry), place);
    }
    strv_addf(&argv, "--workdir=%s", text_or(directory, exec->work));
    g_auto(GStrv) entry = engine_entry(exec->image, remarks, environment);
    strv_extend(&argv, entry);
    return argv;
}

GStrv exec_terminal_wrapper(Executor *exec, const char *directory, char *const *environment)
{
    if (!exec->engine)
        return NULL;
    const char *interactive = isatty(STDIN_FILENO) ? "-it" : "-i";
    return container_wrapper(exec, WORDS(interactive), directory, "/dev/null", environment);
}

static void command_clear(Command *command)
{
    g_strfreev((char **)command->argv);
    g_strfreev((char **)command->environment);
    g_strfreev((char **)command->on_stop);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Command, command_clear)

/* What this machine must start for a step. The command owns its lists. */
static Command command_of(const Executor *exec, const Step *step, const char *remarks)
{
    g_auto(GStrv) environment =
        g_strdupv((char **)(step->environment ? step->environment : exec->environment));
    map_merge(&environment, step->variables);
    Command command = {.sandbox = step->is_users ? NULL : exec_sandbox(exec),
                       .timeout = step->timeout};
    GStrv argv = NULL;
    if (exec->engine) {
        /* A signal to the engine does not reach its container. */
        g_autofree char *name = g_strdup_printf("cirepro-%08x%08x", g_random_int(), g_random_int());
        command.on_stop = g_strdupv(WORDS(exec->engine, "kill", name));
        argv =
            container_wrapper(exec, WORDS("--name", name), step->directory, remarks, environment);
    } else if (!step->is_engine) {
        command.environment = g_steal_pointer(&environment);
        command.directory = step->directory;
    }
    strv_extend(&argv, exec->script && step->by_hand ? step->by_hand : step->argv);
    command.argv = argv;
    return command;
}

/* The text sets only what differs from the executor's environment. */
static char *spell(const Executor *exec, const Step *step, const char *remarks)
{
    g_auto(Command) command = command_of(exec, step, remarks);
    g_auto(GStrv) words = g_strdupv(WORDS("env"));
    if (command.directory)
        strv_extend(&words, WORDS("-C", command.directory));
    STRV_EACH (entry, command.environment ? exec->environment : NULL) {
        g_autofree char *name = entry_name(*entry);
        if (!map_get(command.environment, name))
            strv_extend(&words, WORDS("-u", name));
    }
    STRV_EACH (entry, command.environment)
        if (!strv_has(exec->environment, *entry))
            strv_add(&words, *entry);
    if (!words[1])
        return shell_join(command.argv);
    strv_extend(&words, command.argv);
    return shell_join(words);
}

char *exec_spell(Executor *exec, const Step *step)
{
    return spell(exec, step, "/dev/null");
}

static char *remarks_path(const Executor *exec, guint index)
{
    return g_strdup_printf("%s/ending-%u", exec->work, index);
}

static void write_steps(Executor *exec, const Step *steps, guint count)
{
    exec_script(exec, "\n# %s", steps[0].label);
    for (guint i = 0; i < count; i++) {
        g_autofree char *remarks = remarks_path(exec, i);
        g_autofree char *line = spell(exec, &steps[i], remarks);
        exec_script(exec, "%s%s", line, count > 1 ? " &" : "");
    }
    if (count > 1)
        exec_script(exec, "wait");
}

typedef struct {
    const Step *step;
    guint index; /* among the steps that run together */
    StepOutput *output;
    double done, total;
} RunningStep;

/* ninja and our driver for lit both count their work as [DONE/TOTAL]. */
static void show_progress(const char *latest, void *data)
{
    RunningStep *running = data;
    Match match;
    while (pattern_match("(?m)^\\[(\\d+)/(\\d+)\\]", latest, &match)) {
        running->done = (double)match_number(&match, 1);
        running->total = (double)match_number(&match, 2);
        latest = match_rest(&match);
    }
    g_autofree char *label = g_strdup(running->step->label);
    if (running->total > 0)
        text_take(&label, g_strdup_printf("%s, %.0f of %.0f steps", running->step->label,
                                          running->done, running->total));
    ui_progress(label, running->done, running->total);
    if (running->step->watch)
        running->step->watch(running->step->data);
}

/* Tests that run together keep the network, since they may fail by wanting the same port. */
static Process *start_step(Executor *exec, RunningStep *running, bool alone, GError **error)
{
    const Step *step = running->step;
    g_autofree char *remarks = remarks_path(exec, running->index);
    g_auto(Command) command = command_of(exec, step, remarks);
    command.log_path = running->output->log_path;
    command.merge_errors = true;
    command.on_output = show_progress;
    command.data = running;
    command.hoarders =
        step->is_test && !exec->engine ? WORDS("ctest", "FileCheck", "filecheck") : NULL;
    Sandbox offline = *exec->sandbox;
    offline.offline = true;
    if (step->is_test && !step->may_download && alone && offline.kind == SANDBOX_BUBBLEWRAP) {
        command.sandbox = &offline;
        exec->was_offline = true;
    }
    g_autofree char *refusals = path_join(exec->directory, REFUSALS_FILE);
    if (step->is_test && offline.kind == SANDBOX_LANDLOCK)
        command.refusals_path = refusals;
    if (step->doing)
        ui_note_once("%s", step->doing);
    return process_start(&command, error);
}

static void take_output(const Executor *exec, const Process *ended)
{
    const RunningStep *running = ended->data;
    StepOutput *output = running->output;
    output->status = ended->status;
    output->timed_out = ended->timed_out;
    text_take(&output->text, g_utf8_make_valid(ended->out->str, (gssize)ended->out->len));
    if (!exec->engine)
        return;
    g_autofree char *remarks = remarks_path(exec, running->index);
    g_autofree char *said = file_read(remarks, MIB, NULL, NULL);
    output->status = engine_true_status(output->status, said);
    tree_remove(remarks, NULL);
}

static bool run_steps(Executor *exec, const Step *steps, const GPtrArray *outputs, GError **error)
{
    g_autofree RunningStep *running = g_new(RunningStep, outputs->len);
    g_autoptr(GPtrArray) processes = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    for (guint i = 0; i < outputs->len; i++) {
        running[i] = (RunningStep){&steps[i], i, outputs->pdata[i]};
        bool alone = outputs->len == 1 || steps[i].is_apart;
        Process *process = start_step(exec, &running[i], alone, error);
        if (!process)
            return false;
        g_ptr_array_add(processes, process);
    }

    while (processes->len) {
        g_autoptr(Process) ended = process_wait_any(processes, error);
        ui_progress_end();
        if (!ended)
            return false;
        take_output(exec, ended);
    }
    return true;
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
    if (exec_is_dry(exec))
        write_steps(exec, steps, count);
    else if (!run_steps(exec, steps, outputs, error))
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
    if (exec_is_dry(exec))
        return NULL;
    g_auto(Command) command = command_of(exec, step, "/dev/null");
    command.timeout = QUERY_SECONDS;
    return process_output(&command, NULL);
}

char *exec_find_program(Executor *exec, const char *name)
{
    if (!exec->engine)
        return process_find_program(name, exec->environment);
    if (exec_is_dry(exec))
        return g_strdup(name);
    return exec_query(exec, &(Step){.argv = WORDS("sh", "-c", "command -v -- \"$1\"", "sh", name)});
}

bool exec_finds(Executor *exec, const char *path)
{
    if (!exec->engine || sandbox_can_read(exec->sandbox, path))
        return file_exists(path) || (exec_is_dry(exec) && g_str_has_prefix(path, exec->directory));
    g_autofree char *found = exec_query(exec, &(Step){.argv = WORDS("test", "-e", path)});
    return found || exec_is_dry(exec);
}

bool exec_write_file(Executor *exec, const char *path, const char *text, GError **error)
{
    if (!exec_is_dry(exec))
        return file_write(path, text, error);
    g_autofree char *directory = g_path_get_dirname(path);
    exec_make_directory(exec, directory, NULL);
    g_autofree char *print = shell_join(WORDS("printf", "%s", text));
    g_autofree char *target = shell_quote(path);
    exec_script(exec, "%s >%s", print, target);
    return true;
}

bool exec_make_directory(Executor *exec, const char *path, GError **error)
{
    g_autofree char *quoted = shell_quote(path);
    exec_script(exec, "mkdir -p %s", quoted);
    return exec_is_dry(exec) || directory_make(path, error);
}

bool exec_write_own_file(Executor *exec, const char *path, const char *text, GError **error)
{
    return exec_is_dry(exec) || file_write(path, text, error);
}

void exec_spare(Executor *exec, const char *directory)
{
    text_set(&exec->spared, directory);
}

/* What comes back to a place that was cleared before is a test's own. */
static bool set_aside(Executor *exec, const char *path, GError **error)
{
    g_autofree char *kept = path_join(exec->directory, "set-aside", path + strlen(exec->spared));
    g_autofree char *parent = g_path_get_dirname(kept);
    if (!file_exists(path) || strv_has(exec->set_aside, path))
        return tree_remove(path, error);
    strv_add(&exec->set_aside, path);
    Command move = {.argv = WORDS("mv", "--backup=numbered", "-T", "--", path, kept)};
    g_autofree char *printed = directory_make(parent, error) ? process_output(&move, error) : NULL;
    return printed != NULL;
}

bool exec_remove(Executor *exec, const char *path, GError **error)
{
    if (exec_is_dry(exec))
        return true;
    if (exec->spared && path_is_within(path, exec->spared))
        return set_aside(exec, path, error);
    return tree_remove(path, error);
}

bool exec_lock(Executor *exec, const char *name, LockMode mode, Lock **lock, GError **error)
{
    if (exec_is_dry(exec))
        return true;
    *lock = lock_take(name, mode, error);
    return *lock != NULL;
}

void exec_share(Executor *exec, const char *directory, Sharing sharing)
{
    sandbox_allow(exec->sandbox, directory, sharing);
}

void exec_mount(Executor *exec, const char *directory, const char *place)
{
    Sandbox *sandbox = exec->sandbox;
    bool is_taken = sandbox_can_read(sandbox, place) || path_is_within(directory, place) ||
                    path_is_within_any(place, WORDS("/tmp", "/var/tmp", "/dev", "/proc"));
    if (!is_taken && (exec->engine || sandbox->kind == SANDBOX_BUBBLEWRAP))
        map_set(&sandbox->mounts, place, directory);
}

const Sandbox *exec_sandbox(const Executor *exec)
{
    return exec->sandbox->kind == SANDBOX_NONE ? NULL : exec->sandbox;
}

char *const *exec_environment(const Executor *exec)
{
    return exec->environment;
}

void exec_set_variables(Executor *exec, char *const *variables)
{
    map_merge(&exec->environment, variables);
}

const char *exec_identity(const Executor *exec)
{
    return exec->identity;
}

char *exec_path(const Executor *exec, const char *name)
{
    return path_join(exec->work, name);
}

char *exec_result_path(const Executor *exec, const char *name)
{
    return path_join(exec->directory, name);
}

char *exec_report_path(const Executor *exec, guint ahead, const char *name)
{
    return g_strdup_printf("%s/%02u-%s", exec->work, exec->steps + 1 + ahead, name);
}

char *exec_cache_path(const Executor *exec, const char *kind, const char *entry)
{
    if (exec_is_dry(exec))
        return exec_path(exec, kind);
    g_autofree char *name = g_strconcat(entry, exec->untrusted ? UNTRUSTED_SUFFIX : "", NULL);
    return cache_path(kind, name);
}
