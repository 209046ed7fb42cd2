#include "place/lister.h"

#include "base/text.h"
#include "device/probe.h"
#include "device/selector.h"
#include "device/simulation.h"
#include "device/sycl_ls.h"

char *lister_find_sycl_ls(Executor *exec, const Build *build, const Suite *suite)
{
    if (!build->toolchain)
        return NULL;
    g_autofree char *program = path_join(build->toolchain->root, "bin", "sycl-ls");
    bool compiled_by_toolchain =
        build->tree && text_equal(build->tree->compiler->cxx, build->toolchain->compiler);
    if (suite->devices == DEVICES_SYCL || (compiled_by_toolchain && exec_finds(exec, program)))
        return g_steal_pointer(&program);
    return NULL;
}

char *lister_find_urinfo(Executor *exec, const Build *build, const char *backend)
{
    if (!build->tree || !strv_has(WORDS("cuda", "hip", "native_cpu"), backend))
        return NULL;
    g_autofree char *program = path_join(build->tree->directory, "bin", "urinfo");
    if (!exec_finds(exec, program))
        return NULL;
    return g_steal_pointer(&program);
}

static GPtrArray *ask_loaders(const Lister *lister, char *const *environment, GError **error)
{
    g_autoptr(Inventory) inventory = probe_devices(environment, error);
    if (!inventory)
        return NULL;
    ARRAY_EACH (Trouble, trouble, inventory->troubles)
        if (!trouble->no_loader)
            notes_add(lister->context->notes, "%s", trouble->text);
    return g_ptr_array_ref(inventory->devices);
}

static const char *how_it_failed(const StepOutput *output)
{
    if (output->timed_out)
        return "hung";
    if (output->status < 0)
        return "crashed";
    return "failed";
}

static GPtrArray *ask_sycl_ls(const Lister *lister, char *const *given, GError **error)
{
    g_auto(GStrv) variables = g_strdupv((char **)given);
    map_merge(&variables, WORDS(SIMULATION_LEAVES_NO_FILE));
    /* Intel's driver would obey a settings file in the user's directory, which no test sees. */
    Step step = {.label = "devices",
                 .directory = "/",
                 .argv = WORDS(lister->sycl_ls, "--verbose"),
                 .environment = lister->environment,
                 .variables = variables,
                 .timeout = probe_timeout()};
    g_autoptr(StepOutput) listing = exec_run(lister->context->exec, &step, error);
    if (!listing)
        return NULL;
    if (listing->status != 0 || listing->timed_out) {
        g_autofree char *complaint = step_complaint(listing);
        fail(error, ERROR_UNANSWERED, "sycl-ls %s: %s", how_it_failed(listing), complaint);
        return NULL;
    }
    GPtrArray *devices = sycl_ls_parse(listing->text);
    selector_label(devices);
    return devices;
}

GPtrArray *lister_list(const Lister *lister, char *const *variables, GError **error)
{
    g_auto(GStrv) environment = g_strdupv((char **)lister->environment);
    map_merge(&environment, variables);
    if (!lister->sycl_ls)
        return ask_loaders(lister, environment, error);
    GPtrArray *devices = ask_sycl_ls(lister, variables, error);
    if (devices)
        simulation_mark(devices, environment);
    return devices;
}
