#include "exec/host.h"

#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "exec/backend.h"

#define QUERY_SECONDS 60

/* A watch follows one running step. */
typedef struct {
    const char *label;
    double done, total;
    StepOutput *output;
} Watch;

/* ninja and our driver for lit both count their work as [DONE/TOTAL]. */
static void show_progress(const char *latest, void *data)
{
    Watch *watch = data;
    Match match;
    while (pattern_match("(?m)^\\[(\\d+)/(\\d+)\\]", latest, &match)) {
        watch->done = (double)match_number(&match, 1);
        watch->total = (double)match_number(&match, 2);
        latest = match_rest(&match);
    }
    g_autofree char *label = g_strdup(watch->label);
    if (watch->total > 0)
        text_take(&label, g_strdup_printf("%s, %.0f of %.0f steps", watch->label, watch->done,
                                          watch->total));
    ui_progress(label, watch->done, watch->total);
}

/* Returns the command for a step, which borrows `environment`. */
static Command command_of(const Executor *exec, const Step *step, char *const *environment)
{
    return (Command){.argv = step->argv,
                     .environment = step->is_engine ? NULL : environment,
                     .directory = step->directory,
                     .sandbox = exec_sandbox(exec),
                     .timeout = step->timeout,
                     .on_stop = step->on_stop};
}

/* Tests that run together keep the network, since they may fail by wanting the same port. */
static Process *start_step(Executor *exec, const Step *step, bool alone, Watch *watch,
                           GError **error)
{
    g_auto(GStrv) environment = exec_step_environment(exec, step);
    Command command = command_of(exec, step, environment);
    command.log_path = watch->output->log_path;
    command.merge_errors = true;
    command.on_output = show_progress;
    command.data = watch;
    command.hoarders = step->is_test ? WORDS("ctest", "FileCheck", "filecheck") : NULL;
    Sandbox offline = *exec->sandbox;
    offline.offline = true;
    if (step->is_test && alone && offline.kind == SANDBOX_BUBBLEWRAP) {
        command.sandbox = &offline;
        exec->was_offline = true;
    }
    if (step->doing)
        ui_note_once("%s", step->doing);
    return process_start(&command, error);
}

static bool host_run(Executor *exec, const Step *steps, const GPtrArray *outputs, GError **error)
{
    g_autofree Watch *watches = g_new(Watch, outputs->len);
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    for (guint i = 0; i < outputs->len; i++) {
        watches[i] = (Watch){.label = steps[i].label, .output = outputs->pdata[i]};
        Process *process = start_step(exec, &steps[i], outputs->len == 1, &watches[i], error);
        if (!process)
            return false;
        g_ptr_array_add(running, process);
    }

    while (running->len) {
        g_autoptr(Process) ended = process_wait_any(running, error);
        ui_progress_end();
        if (!ended)
            return false;
        StepOutput *output = ((Watch *)ended->data)->output;
        output->status = ended->status;
        output->timed_out = ended->timed_out;
        text_take(&output->text, g_utf8_make_valid(ended->out->str, (gssize)ended->out->len));
    }
    return true;
}

static char *host_query(Executor *exec, const Step *step)
{
    g_auto(GStrv) environment = exec_step_environment(exec, step);
    Command command = command_of(exec, step, environment);
    command.timeout = QUERY_SECONDS;
    g_autoptr(Process) ended = process_run(&command, NULL);
    if (!ended || ended->status != 0)
        return NULL;
    return g_strstrip(g_strdup(ended->out->str));
}

static char *host_find_program(Executor *exec, const char *name)
{
    return process_find_program(name, exec->environment);
}

static bool host_finds(G_GNUC_UNUSED Executor *exec, const char *path)
{
    return file_exists(path);
}

static bool host_chore(G_GNUC_UNUSED Executor *exec, const Chore *chore, GError **error)
{
    return chore->perform(chore->data, error);
}

static void host_announce(G_GNUC_UNUSED Executor *exec, const char *text)
{
    ui_note_once("%s", text);
}

static char *host_cache_path(const Executor *exec, const char *kind, const char *entry)
{
    g_autofree char *name = g_strconcat(entry, exec->untrusted ? UNTRUSTED_SUFFIX : "", NULL);
    return cache_path(kind, name);
}

static const Backend host_backend = {
    .run = host_run,
    .query = host_query,
    .find_program = host_find_program,
    .finds = host_finds,
    .chore = host_chore,
    .spell = exec_spell_plainly,
    .announce = host_announce,
    .cache_entry = host_cache_path,
};

Executor *host_executor_new(const char *directory)
{
    return exec_new(sizeof(Executor), &host_backend, directory);
}
