#include "placement/lister.h"

#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"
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

char *lister_find_urinfo(Executor *exec, const Build *build, Backend backend)
{
    if (!build->tree || !backend_needs_urinfo(backend))
        return NULL;
    g_autofree char *program = path_join(build->tree->directory, "bin", "urinfo");
    if (!exec_finds(exec, program))
        return NULL;
    return g_steal_pointer(&program);
}

static GPtrArray *ask_loaders(const Lister *lister, char *const *environment, GError **error)
{
    g_autoptr(Inventory) inventory =
        probe_devices(BACKEND_UNKNOWN, environment, exec_sandbox(lister->context->exec), error);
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
        /* The runtime reports each adapter that it does not have as an error, on any machine. */
        text_take(&listing->text,
                  pattern_replace("(?m)^<LOADER>\\[INFO\\].*\\n", listing->text, ""));
        g_autofree char *complaint = step_complaint(listing);
        fail(error, ERROR_UNANSWERED, "sycl-ls %s: %s", how_it_failed(listing), complaint);
        return NULL;
    }
    return sycl_ls_parse(listing->text);
}

/* The other backends' devices are in every listing, and are taken from the first. */
static void add_devices_of_driver(GPtrArray *all, const GPtrArray *listed, const char *pin)
{
    bool is_first = !all->len;
    ARRAY_EACH (LocalDevice, local, listed) {
        bool is_level_zero = local->device.backend == BACKEND_LEVEL_ZERO;
        if (!is_level_zero && !is_first)
            continue;
        LocalDevice *added = local_devices_add(all, local->device.backend);
        device_complete(&added->device, &local->device);
        strv_add(&added->pin, pin);
    }
}

/* With each Level Zero driver asked alone, a broken one hides no other, and each device comes with
 * the pin that names its driver. */
static GPtrArray *ask_sycl_ls_by_driver(const Lister *lister, char *const *drivers,
                                        char *const *variables, GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func(local_device_free);
    STRV_EACH (driver, drivers) {
        g_autofree char *pin = g_strconcat(LEVEL_ZERO_DRIVERS "=", *driver, NULL);
        g_auto(GStrv) pinned = g_strdupv((char **)variables);
        map_merge(&pinned, WORDS(pin));
        g_autoptr(GError) trouble = NULL;
        g_autoptr(GPtrArray) listed = ask_sycl_ls(lister, pinned, &trouble);
        if (listed) {
            add_devices_of_driver(all, listed, pin);
        } else if (error_is(trouble, ERROR_UNANSWERED)) {
            ui_note_once("with the Level Zero driver %s, %s", *driver, trouble->message);
        } else {
            fail_with(error, &trouble);
            return NULL;
        }
    }
    return g_steal_pointer(&all);
}

GPtrArray *lister_list(const Lister *lister, char *const *variables, GError **error)
{
    g_auto(GStrv) environment = g_strdupv((char **)lister->environment);
    map_merge(&environment, variables);
    if (!lister->sycl_ls)
        return ask_loaders(lister, environment, error);

    g_auto(GStrv) drivers = probe_named_level_zero_drivers(environment);
    GPtrArray *devices = NULL;
    if (strv_count(drivers) > 1)
        devices = ask_sycl_ls_by_driver(lister, drivers, variables, error);
    else
        devices = ask_sycl_ls(lister, variables, error);
    if (!devices)
        return NULL;
    selector_label(devices);
    simulation_mark(devices, environment);
    return devices;
}
