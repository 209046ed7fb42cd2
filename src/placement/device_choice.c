#include "placement/device_choice.h"

#include "base/limits.h"
#include "base/text.h"
#include "base/ui.h"
#include "device/selector.h"
#include "device/simulation.h"
#include "placement/companions.h"
#include "placement/pin.h"
#include "placement/simulate.h"
#include "recipe/families.h"

#define EMULATION_VARIABLE "CreateMultipleRootDevices"

typedef struct {
    const Context *context;
    const Batch *batch;
    Lister lister;
    Placement *placement;
} Choice;

/* Returns how many times the device must appear, which CI may have asked for by a variable. */
static gint64 emulated_count(const Recipe *recipe)
{
    if (recipe->emulate_devices)
        return recipe->emulate_devices;
    const char *asked = text_or(map_get(recipe->environment, EMULATION_VARIABLE), "0");
    return MIN(g_ascii_strtoll(asked, NULL, 10), LIMIT_COPIES);
}

/* Under a simulation, the verdict depends on which device the tests get. */
static bool is_asked_for(const Task *task, const Placement *placement)
{
    const Overrides *overrides = task->overrides;
    return overrides->device || overrides->mode.survey || overrides->driver ||
           emulated_count(task->recipe) > 1 || simulation_switch(placement->variables);
}

static bool needs_device(const Task *task, const Batch *batch, const Placement *placement)
{
    if (text_equal(map_get(task->recipe->lit, TEST_MODE), BUILD_ONLY))
        return false;
    if (batch->suite->devices == DEVICES_NATIVE)
        return batch->wanted->backend || is_asked_for(task, placement);
    return batch->suite->devices == DEVICES_SYCL;
}

static bool links_a_loader(const Build *build)
{
    const Graph *graph = build->tree ? build_tree_graph(build->tree, NULL) : NULL;
    return graph &&
           (text_has(graph_text(graph), "OpenCL") || text_has(graph_text(graph), "ze_loader"));
}

static void note_that_none_is_chosen(const Context *context, const Build *build, const Batch *batch)
{
    const char *typed = context->task->overrides->device;
    if (context->task->overrides->simulate)
        typed = "--simulate";
    if (typed)
        notes_add(context->notes, "these tests use no device, so %s changes nothing", typed);
    else if (batch->suite->devices == DEVICES_NATIVE && links_a_loader(build))
        notes_add(context->notes, "CI's log names no device, so the tests pick their own; "
                                  "--device or `cirepro matrix` pins one");
}

/* Our own probe runs on this machine, and cannot see the drivers inside an image. */
static bool leave_to_image(const Context *context, const Batch *batch, const Placement *placement,
                           GError **error)
{
    if (is_asked_for(context->task, placement))
        return fail(error, ERROR_UNANSWERED,
                    "without sycl-ls, the devices inside an image cannot be listed or chosen");
    g_autofree char *in_ci = device_describe(batch->wanted);
    return notes_substitute(context->notes, ROW_DEVICE, in_ci, "whichever the image's drivers give",
                            error);
}

static bool refuse_for_no_match(const Choice *choice, GError **error)
{
    g_autofree char *present = strv_join(", ", choice->placement->devices);
    if (*present)
        return fail(error, ERROR_UNANSWERED, "no device here matches '%s'; there are %s",
                    choice->context->task->overrides->device, present);
    g_autofree char *in_ci = device_describe(choice->batch->wanted);
    notes_compare(choice->context->notes, ROW_DEVICE, in_ci, "none", true);
    g_autofree char *who = g_strdup("the loaders list");
    if (choice->lister.sycl_ls)
        text_take(&who, g_strconcat(text_basename(choice->lister.sycl_ls), " lists", NULL));
    return fail(error, ERROR_UNANSWERED,
                "no device: %s none; `cirepro doctor` says what is missing", who);
}

/* Returns a list that borrows its LocalDevices. */
static GPtrArray *candidates_among(const GPtrArray *devices, const Overrides *overrides)
{
    GPtrArray *candidates = g_ptr_array_new();
    ARRAY_EACH (LocalDevice, local, devices)
        if (local->device.simulated || !overrides->simulate)
            g_ptr_array_add(candidates, local);
    return candidates;
}

static bool choose_among_present(const Choice *choice, GError **error)
{
    const Overrides *overrides = choice->context->task->overrides;
    Placement *placement = choice->placement;
    g_autoptr(GPtrArray) devices = lister_list(&choice->lister, placement->variables, error);
    if (!devices)
        return false;
    g_autoptr(GPtrArray) candidates = candidates_among(devices, overrides);
    ARRAY_EACH (LocalDevice, local, candidates)
        strv_add_once(&placement->devices, local->selector);
    if (overrides->mode.survey)
        return true;

    const LocalDevice *chosen =
        selector_choose(candidates, choice->batch->wanted, overrides->device);
    if (!chosen)
        return refuse_for_no_match(choice, error);
    if (chosen->cannot_launch)
        return fail(error, ERROR_UNANSWERED, "the driver lets %s run no work-group",
                    chosen->selector);
    schema_assign(&device_schema, &placement->device, &chosen->device);
    return companions_pin(&choice->lister, choice->batch, devices, chosen, placement, error);
}

static bool choose(Choice *choice, GError **error)
{
    /* Until the devices are listed, the one that was asked for is assumed. */
    const Device *wanted = choice->batch->wanted;
    const Device any_gpu = {0};
    if (choice->context->task->overrides->simulate && !simulation_applies_to(wanted))
        wanted = &any_gpu;
    Device *device = &choice->placement->device;
    selector_read(choice->context->task->overrides->device, device, NULL);
    device_complete(device, &(Device){.backend = wanted->backend, .type = wanted->type});
    device_complete(device, &(Device){.backend = BACKEND_LEVEL_ZERO, .type = DEVICE_GPU});
    g_autofree char *selector = device_kind(device);

    if (!exec_leaves_open(choice->context->exec,
                          "the device is the closest local one to %s, and the others are hidden",
                          selector) &&
        !choose_among_present(choice, error))
        return false;

    /* A script has listed no devices, so it has only the assumed one's selector. */
    if (choice->batch->suite->devices == DEVICES_NATIVE && !choice->placement->devices)
        map_set(&choice->placement->variables, SELECTOR_VARIABLE, selector);
    return true;
}

/* The user's selector decides, then the tests' own variable, then what CI had. */
static void choose_level_zero_adapter(const Choice *choice)
{
    Placement *placement = choice->placement;
    g_autoptr(Device) typed = device_new();
    selector_read(choice->context->task->overrides->device, typed, NULL);
    Adapter adapter = typed->adapter;
    if (!adapter)
        adapter = adapter_chosen_by(map_get(placement->variables, ADAPTER_VARIABLE));
    if (!adapter)
        adapter = choice->batch->wanted->adapter;
    placement->device.adapter = adapter;
    if (adapter)
        map_set(&placement->variables, ADAPTER_VARIABLE, adapter == ADAPTER_V2 ? "1" : "0");
}

static bool compare_with_ci(const Choice *choice, GError **error)
{
    Notes *notes = choice->context->notes;
    const Overrides *overrides = choice->context->task->overrides;
    const Device *ci = choice->batch->wanted;
    const Device *local = &choice->placement->device;
    g_autofree char *theirs = device_describe(ci);
    g_autofree char *ours = device_describe(local);
    bool differs = device_differs(ci, local) || local->simulated;
    notes_compare(notes, ROW_DEVICE, theirs, ours, differs);
    notes_compare(notes, ROW_DRIVER, ci->driver, local->driver,
                  ci->driver && !device_same_driver(ci->driver, local->driver));
    if (local->adapter)
        notes_compare(notes, ROW_ADAPTER, adapter_names[ci->adapter], adapter_names[local->adapter],
                      ci->adapter && ci->adapter != local->adapter);
    if (differs && (!overrides->device || overrides->exact))
        return notes_substitute(notes, ROW_DEVICE, text_or(theirs, "an unknown one"), ours, error);
    ui_note_once("device: %s", ours);
    return true;
}

static void ask_for_copies(Placement *placement, gint64 count)
{
    if (device_is_pocl(&placement->device)) {
        g_auto(GStrv) kinds = NULL;
        for (gint64 i = 0; i < count; i++)
            strv_add(&kinds, "pthread");
        g_autofree char *devices = strv_join(" ", kinds);
        map_set(&placement->variables, "POCL_DEVICES", devices);
        return;
    }
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, count);
    map_set(&placement->variables, "NEOReadDebugKeys", "1");
    map_set(&placement->variables, EMULATION_VARIABLE, number);
}

static bool confirm_copies(const Choice *choice, GError **error)
{
    Placement *placement = choice->placement;
    gint64 count = emulated_count(choice->context->task->recipe);
    g_autoptr(GPtrArray) devices = lister_list(&choice->lister, placement->variables, error);
    if (!devices)
        return false;
    guint seen = pin_count_peers(devices, &placement->device);
    if (seen >= count) {
        notes_add(choice->context->notes, "emulating %" G_GINT64_FORMAT " devices took effect",
                  count);
        return true;
    }
    g_autofree char *doubt = g_strdup_printf(
        "emulating %" G_GINT64_FORMAT " devices did not take effect: %u appeared", count, seen);
    notes_add(choice->context->notes, "%s", doubt);
    notes_doubt(choice->context->notes, NULL, "%s", doubt);
    return true;
}

static bool emulate_if_asked(Choice *choice, GError **error)
{
    gint64 count = emulated_count(choice->context->task->recipe);
    if (count < 2)
        return true;
    ask_for_copies(choice->placement, count);
    return exec_is_dry(choice->context->exec) || confirm_copies(choice, error);
}

/* The lock goes by the device's name, since one GPU has the same name under both backends. */
static bool hold_device(Executor *exec, Placement *placement, GError **error)
{
    const char *mask = text_or(map_get(placement->variables, MASK_VARIABLE), "0");
    g_autofree char *name = g_strdup_printf(
        "device %s %s on %s", text_or(placement->device.name, "?"), mask, g_get_host_name());
    return exec_lock(exec, name, LOCK_EXCLUSIVE, &placement->device_lock, error);
}

/* Returns the program of the tests' own runtime that lists its devices, or NULL. */
static char *find_lister(const Context *context, const Build *build, const Batch *batch)
{
    char *sycl_ls = lister_find_sycl_ls(context->exec, build, batch->suite);
    if (sycl_ls)
        return sycl_ls;
    g_autoptr(Device) typed = device_new();
    selector_read(context->task->overrides->device, typed, NULL);
    if (context->task->overrides->device && !typed->backend)
        return NULL;
    return lister_find_urinfo(context->exec, build,
                              typed->backend ? typed->backend : batch->wanted->backend);
}

bool device_choice_settle(const Context *context, const Build *build, const Batch *batch,
                          Placement *placement, GError **error)
{
    if (!needs_device(context->task, batch, placement)) {
        note_that_none_is_chosen(context, build, batch);
        return true;
    }
    g_autofree char *sycl_ls = find_lister(context, build, batch);
    if (context->task->overrides->container && !sycl_ls)
        return leave_to_image(context, batch, placement, error);

    Choice choice = {context, batch, {context, sycl_ls, placement->environment}, placement};
    if (!simulate_confirm_device(&choice.lister, placement, error))
        return false;
    if (!choose(&choice, error))
        return false;
    if (context->task->overrides->mode.survey)
        return true;

    const Device *device = &placement->device;
    if (device->backend == BACKEND_LEVEL_ZERO)
        choose_level_zero_adapter(&choice);
    if (!exec_is_dry(context->exec) && !compare_with_ci(&choice, error))
        return false;
    if (!emulate_if_asked(&choice, error))
        return false;
    return hold_device(context->exec, placement, error);
}
