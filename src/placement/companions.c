#include "placement/companions.h"

#include "base/text.h"
#include "device/selector.h"
#include "failure/test_name.h"
#include "placement/pin.h"

static GPtrArray *others_of_backend(const GPtrArray *devices, Backend backend,
                                    const GPtrArray *taken)
{
    GPtrArray *others = g_ptr_array_new();
    ARRAY_EACH (LocalDevice, local, devices)
        if (local->device.backend == backend && !g_ptr_array_find((GPtrArray *)taken, local, NULL))
            g_ptr_array_add(others, local);
    return others;
}

static bool names_its_device(const Batch *batch)
{
    ARRAY_EACH (Test, test, batch->tests)
        if (test->test_case && case_names_device(test->test_case))
            return true;
    return false;
}

/* Returns the chosen device and its companions, all borrowed. Where the log lists no devices, cases
 * that run once for each device may have seen any of the backend's. */
static GPtrArray *choose_set(const Task *task, const Batch *batch, const GPtrArray *devices,
                             const LocalDevice *chosen)
{
    GPtrArray *set = g_ptr_array_new();
    g_ptr_array_add(set, (LocalDevice *)chosen);
    const GPtrArray *in_ci = task->ci->visible_devices;
    if (!in_ci->len && names_its_device(batch))
        g_ptr_array_extend_and_steal(set, others_of_backend(devices, chosen->device.backend, set));

    bool has_met_own = false;
    ARRAY_EACH (Device, device, in_ci) {
        if (!has_met_own && !device_differs(batch->wanted, device)) {
            has_met_own = true;
            continue;
        }
        g_autoptr(GPtrArray) free = others_of_backend(devices, device->backend, set);
        LocalDevice *closest = selector_choose(free, device, NULL);
        if (closest)
            g_ptr_array_add(set, closest);
    }
    return set;
}

static void select_kinds(const GPtrArray *set, GStrv *variables)
{
    g_auto(GStrv) kinds = NULL;
    ARRAY_EACH (LocalDevice, local, set) {
        g_autofree char *kind = device_kind(&local->device);
        strv_add_once(&kinds, kind);
    }
    g_autofree char *selector = strv_join(";", kinds);
    map_set(variables, SELECTOR_VARIABLE, selector);
}

/* Each OpenCL driver's pin is a directory with one ICD file, so one with all of those shows the
 * set.
 */
static bool pin_opencl_drivers(Executor *exec, const GPtrArray *devices, const GPtrArray *set,
                               GStrv *variables, GError **error)
{
    g_autoptr(GPtrArray) strangers = others_of_backend(devices, BACKEND_OPENCL, set);
    if (!strangers->len)
        return true;
    g_autofree char *directory = exec_report_path(exec, 0, "icd/");
    ARRAY_EACH (LocalDevice, local, set) {
        const char *own = map_get(local->pin, ICD_VARIABLE);
        if (!own)
            continue;
        g_auto(GStrv) files = directory_glob(own, "*.icd");
        g_autofree char *digest = text_digest(own);
        g_autofree char *copy = g_strconcat(directory, digest, ".icd", NULL);
        if (strv_count(files) && !file_copy(*files, copy, error))
            return false;
        map_merge(variables, local->pin);
        map_set(variables, ICD_VARIABLE, directory);
    }
    return true;
}

static char *describe_all(const GPtrArray *devices, bool are_local)
{
    g_auto(GStrv) names = NULL;
    ARRAY_EACH (void, item, devices)
        strv_take(&names, device_describe(are_local ? &((LocalDevice *)item)->device : item));
    return strv_join(", ", names);
}

static void compare_with_ci(const Context *context, const GPtrArray *shown, const Device *own)
{
    const GPtrArray *in_ci = context->task->ci->visible_devices;
    if (shown->len >= in_ci->len)
        return;
    g_autofree char *theirs = describe_all(in_ci, false);
    g_autofree char *ours = describe_all(shown, true);
    notes_setting_differs(context->notes, "visible-devices", theirs, ours);

    /* Whoever names a device asks about that one. */
    guint of_backend_in_ci = 0;
    guint of_backend_here = 0;
    ARRAY_EACH (Device, device, in_ci)
        of_backend_in_ci += device->backend == own->backend;
    ARRAY_EACH (LocalDevice, local, shown)
        of_backend_here += local->device.backend == own->backend;
    if (of_backend_here < of_backend_in_ci && !context->task->overrides->device)
        notes_doubt(context->notes, NULL, "it saw only %u of the %u %s devices that it saw in CI",
                    of_backend_here, of_backend_in_ci, backend_names[own->backend]);
}

/* A pin leaves like devices visible, so the lister is asked what remains. */
static bool keep_those_visible(const Lister *lister, GPtrArray *set, char *const *variables,
                               GError **error)
{
    if (set->len == 1)
        return true;
    g_autoptr(GPtrArray) visible = lister_list(lister, variables, error);
    if (!visible)
        return false;
    const Device *own = &((const LocalDevice *)set->pdata[0])->device;
    guint room = pin_count_peers(visible, own);
    for (guint i = 0; i < set->len;) {
        const Device *device = &((const LocalDevice *)set->pdata[i])->device;
        if (i > 0 && (!device_same_kind(device, own) || i >= room))
            g_ptr_array_remove_index(set, i);
        else
            i++;
    }
    return true;
}

bool companions_pin(const Lister *lister, const Batch *batch, const GPtrArray *devices,
                    const LocalDevice *chosen, Placement *placement, GError **error)
{
    const Context *context = lister->context;
    GStrv *variables = &placement->variables;
    if (batch->suite->devices != DEVICES_NATIVE)
        return pin_device(lister, devices, chosen, variables, error);

    g_autoptr(GPtrArray) set = choose_set(context->task, batch, devices, chosen);
    guint whole = set->len;
    if (whole > 1 && context->task->overrides->rung >= RUNG_DEVICES) {
        if (!pin_opencl_drivers(context->exec, devices, set, variables, error))
            return false;
    } else if (!pin_device(lister, devices, chosen, variables, error) ||
               !keep_those_visible(lister, set, *variables, error)) {
        return false;
    }
    select_kinds(set, variables);
    compare_with_ci(context, set, &chosen->device);
    ARRAY_EACH (Test, test, batch->tests)
        if (set->len < whole && !context->task->overrides->device)
            notes_offer_rung(context->notes, test, RUNG_DEVICES);
    return true;
}
