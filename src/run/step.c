#include "run/step.h"

#include "base/shell.h"
#include "run/doctor.h"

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

GStrv step_base_environment(void)
{
    g_auto(GStrv) all = g_get_environ();
    GStrv kept = NULL;
    STRV_EACH (entry, all)
        if (!pattern_match(
                "^(?:(?:LIT|GTEST|CTEST|SYCL|UR|ONEAPI_DEVICE|FILECHECK|NINJA|CMAKE_(?:BUILD|GENERATOR|C|CXX))(?:_\\w*)?|CC|CXX|(?:C|CXX|CPP|LD|MAKE)FLAGS|"
                "ZE_DEBUG|LC_\\w+|LANGUAGE|CLICOLOR_FORCE)=",
                *entry, NULL))
            strv_add(&kept, *entry);
    map_set(&kept, "LANG", "C.UTF-8"); /* a translated error would have another signature */
    return kept;
}

void environment_prepend(GStrv *environment, const char *name, const char *directory)
{
    const char *before = map_get(*environment, name);
    g_autofree char *joined =
        before && *before ? g_strconcat(directory, ":", before, NULL) : g_strdup(directory);
    map_set(environment, name, joined);
}

void plan_comment(Run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_string_append_printf(run->plan, "# %s\n", g_strdelimit(text, "\r\n", ' '));
}

void plan_command(Run *run, char *const *argv)
{
    g_autofree char *line = shell_join(argv);
    g_string_append_printf(run->plan, "%s\n", line);
}

static GStrv environment_of(const Run *run, const Step *step)
{
    GStrv environment = g_strdupv(run->environment);
    map_merge(&environment, step->variables);
    return environment;
}

static GStrv in_container(const Run *run, const Step *step, const char *name)
{
    g_auto(GStrv) environment = environment_of(run, step);
    GStrv argv = container_wrapper(run, name, step->directory, environment);
    strv_extend(&argv, step->argv);
    return argv;
}

static void write_step(Run *run, const Step *step)
{
    g_auto(GStrv) environment = environment_of(run, step);
    g_auto(GStrv) base = step_base_environment();
    g_auto(GStrv) argv = run->image ? in_container(run, step, "cirepro-step") : NULL;
    if (!argv) {
        if (step->directory)
            strv_extend(&argv, WORDS("env", "-C", step->directory));
        STRV_EACH (entry, environment)
            if (!strv_has(base, *entry))
                strv_extend(&argv, argv ? WORDS(*entry) : WORDS("env", *entry));
        strv_extend(&argv, step->argv);
    }
    g_string_append_c(run->plan, '\n');
    plan_comment(run, "%s", step->label);
    plan_command(run, argv);
}

static Process *start(Run *run, const Step *step, Command command, GError **error)
{
    g_autofree char *name = g_strdup_printf("cirepro-%08x%08x", g_random_int(), g_random_int());
    g_auto(GStrv) wrapped = run->image ? in_container(run, step, name) : NULL;
    g_auto(GStrv) environment = wrapped ? NULL : environment_of(run, step);
    char **stop = WORDS(run->engine, "kill", name);
    command.argv = wrapped ? wrapped : step->argv;
    command.on_stop = wrapped ? stop : NULL;
    command.directory = wrapped ? NULL : step->directory;
    command.environment = environment;
    command.timeout = step->timeout;
    return process_start(&command, error);
}

typedef struct {
    const char *label;
    double done, total;
    StepOutput *output;
} Watch;

/* ninja and our lit driver both count as [DONE/TOTAL]. */
static void watch(const char *latest, void *data)
{
    Watch *state = data;
    for (Match match; pattern_match("(?m)^\\[(\\d+)/(\\d+)\\]", latest, &match);
         latest = match_rest(&match)) {
        state->done = (double)match_number(&match, 1);
        state->total = (double)match_number(&match, 2);
    }
    ui_progress(state->label, state->done, state->total);
}

GPtrArray *step_run_together(Run *run, const Step *steps, guint count, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(step_output_free);
    g_autoptr(GPtrArray) running = g_ptr_array_new_with_free_func((GDestroyNotify)process_free);
    g_autofree Watch *watches = g_new(Watch, count);
    for (guint i = 0; i < count; i++) {
        StepOutput *output = g_new(StepOutput, 1);
        *output = (StepOutput){.text = g_strdup(""),
                               .log_path = g_strdup_printf("%s/%02d-%s.log", run->directory,
                                                           ++run->steps, steps[i].label)};
        g_ptr_array_add(outputs, output);
        if (run->plan) {
            write_step(run, &steps[i]);
            continue;
        }
        if (!steps[i].quiet)
            ui_note("%s: output in %s", steps[i].label, output->log_path);
        watches[i] = (Watch){.label = steps[i].label, .output = output};
        Process *process = start(run, &steps[i],
                                 (Command){.log_path = output->log_path,
                                           .merge_errors = true,
                                           .on_output = watch,
                                           .data = &watches[i]},
                                 error);
        if (!process)
            return NULL;
        g_ptr_array_add(running, process);
    }
    while (running->len) {
        g_autoptr(Process) ended = process_wait_any(running, error);
        ui_progress_end();
        if (!ended)
            return NULL;
        StepOutput *output = ((Watch *)ended->data)->output;
        output->status = ended->status;
        output->timed_out = ended->timed_out;
        text_take(&output->text, g_utf8_make_valid(ended->out->str, (gssize)ended->out->len));
    }
    return g_steal_pointer(&outputs);
}

StepOutput *step_run(Run *run, const Step *step, GError **error)
{
    g_autoptr(GPtrArray) outputs = step_run_together(run, step, 1, error);
    return outputs ? g_ptr_array_steal_index(outputs, 0) : NULL;
}

char *step_query(Run *run, char *const *argv)
{
    Process *started =
        run->plan ? NULL
                  : start(run, &(Step){.argv = argv, .timeout = QUERY_SECONDS}, (Command){0}, NULL);
    if (!started)
        return NULL;
    g_autoptr(GPtrArray) running = g_ptr_array_new();
    g_ptr_array_add(running, started);
    g_autoptr(Process) ended = process_wait_any(running, NULL);
    return ended && ended->status == 0 ? g_strstrip(g_strdup(ended->out->str)) : NULL;
}

char *step_find_program(Run *run, const char *name)
{
    if (!run->image)
        return process_find_program(name, run->environment);
    return run->plan ? g_strdup(name)
                     : step_query(run, WORDS("sh", "-c", "command -v -- \"$1\"", "sh", name));
}

/* A test job's image has drivers, but seldom the SDKs that the build job's had. */
bool step_has_sdk(Run *run, const char *backend)
{
    if (!run->image)
        return doctor_has_sdk(backend);
    if (run->plan) {
        plan_comment(run, "OPEN: whether the image has the %s SDK", backend);
        return true;
    }
    g_autofree char *found = step_query(run, WORDS("test", "-e", doctor_sdk_path(backend)));
    return found;
}
