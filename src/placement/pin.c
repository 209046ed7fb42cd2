#include "placement/pin.h"

#include "base/pattern.h"
#include "base/text.h"
#include "device/probe.h"

#define MOST_MASKS 16

guint pin_count_peers(const GPtrArray *devices, const Device *device)
{
    guint count = 0;
    ARRAY_EACH (LocalDevice, local, devices)
        if (device_same_kind(device, &local->device))
            count++;
    return count;
}

static bool is_alike(const Device *device, const Device *other)
{
    return !device_differs(device, other) && text_equal(device->driver, other->driver);
}

static bool has_unlike_peer(const GPtrArray *devices, const Device *device)
{
    ARRAY_EACH (LocalDevice, local, devices)
        if (device_same_kind(device, &local->device) && !is_alike(device, &local->device))
            return true;
    return false;
}

static bool is_chosen_by_number(const Lister *lister)
{
    return pattern_match(":\\d+$", lister->context->task->overrides->device, NULL);
}

/* Like devices stay visible, as in CI, for tests that need several, unless one was asked for. */
static bool is_pinned(const Lister *lister, const GPtrArray *visible, const Device *device)
{
    guint peers = pin_count_peers(visible, device);
    if (!peers || has_unlike_peer(visible, device))
        return false;
    return peers == 1 || !is_chosen_by_number(lister);
}

/* Our own probe knows which driver has the device, and how to show the loader only that one. */
static void add_driver_pins(const Lister *lister, const Device *device, char *const *variables,
                            GPtrArray *pins)
{
    if (lister->context->task->overrides->container || backend_needs_urinfo(device->backend))
        return;
    g_auto(GStrv) environment = g_strdupv((char **)lister->environment);
    map_merge(&environment, variables);
    g_autoptr(Inventory) native =
        probe_devices(device->backend, environment, exec_sandbox(lister->context->exec), NULL);
    if (!native)
        return;
    ARRAY_EACH (LocalDevice, local, native->devices) {
        bool names_driver =
            map_get(local->pin, ICD_VARIABLE) || map_get(local->pin, LEVEL_ZERO_DRIVERS);
        if (names_driver && local->device.backend == device->backend &&
            text_equal(local->device.name, device->name))
            g_ptr_array_add(pins, g_strdupv(local->pin));
    }
}

/* A mask that is set already, as by Slurm, limits the numbers that we may use. */
static void add_mask_pins(const Lister *lister, const LocalDevice *chosen, guint device_count,
                          GPtrArray *pins)
{
    const char *variable = backends[chosen->device.backend].mask;
    g_auto(GStrv) masks = g_strsplit(text_or(map_get(lister->environment, variable), ""), ",", -1);
    if (!strv_count(masks))
        for (guint i = 0; i < MIN(device_count, MOST_MASKS); i++)
            strv_addf(&masks, "%u", i);

    guint count = strv_count(masks);
    for (guint i = 0; i < count; i++) {
        GStrv pin = NULL;
        map_set(&pin, variable, masks[(chosen->index + i) % count]);
        g_ptr_array_add(pins, pin);
    }
}

/* Tries each set of variables that might leave the device alone, until sycl-ls confirms one. */
static bool pin_for_sycl(const Lister *lister, const GPtrArray *devices, const LocalDevice *chosen,
                         GStrv *variables, GError **error)
{
    map_merge(variables, chosen->pin);
    if (is_pinned(lister, devices, &chosen->device))
        return true;
    g_autoptr(GPtrArray) pins = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    if (chosen->pin)
        g_ptr_array_add(pins, g_strdupv(chosen->pin));
    add_driver_pins(lister, &chosen->device, *variables, pins);
    add_mask_pins(lister, chosen, devices->len, pins);
    for (guint i = 0; i < pins->len; i++) {
        g_auto(GStrv) trial = g_strdupv(*variables);
        map_merge(&trial, pins->pdata[i]);
        g_autoptr(GPtrArray) visible = lister_list(lister, trial, error);
        if (!visible)
            return false;
        if (is_pinned(lister, visible, &chosen->device)) {
            strv_replace(variables, g_steal_pointer(&trial));
            return true;
        }
    }
    g_autofree char *kind = device_kind(&chosen->device);
    return fail(error, ERROR_UNANSWERED,
                "sycl-ls shows that %s cannot be told apart from the other %s devices",
                chosen->selector, kind);
}

static const LocalDevice *first_of_same_driver(const GPtrArray *devices, const LocalDevice *chosen)
{
    ARRAY_EACH (LocalDevice, local, devices)
        if (local->device.backend == chosen->device.backend && strv_equal(local->pin, chosen->pin))
            return local;
    return chosen;
}

/* Of the drivers with several kinds of device, only PoCL can be told which to show. */
static void add_pocl_pin(const GPtrArray *devices, const LocalDevice *chosen, GStrv *variables)
{
    const Device *device = &chosen->device;
    if (!device_is_pocl(device) || is_alike(device, &first_of_same_driver(devices, chosen)->device))
        return;
    g_autofree char *kind = pattern_capture("^(basic|pthread|cpu-minimal|cpu)-", device->name);
    if (kind)
        map_set(variables, "POCL_DEVICES", kind);
}

static bool has_rival(const GPtrArray *devices, const LocalDevice *chosen)
{
    ARRAY_EACH (LocalDevice, local, devices)
        if (local != chosen && local->device.backend == chosen->device.backend)
            return true;
    return false;
}

static bool comes_first(const GPtrArray *visible, const Device *device)
{
    ARRAY_EACH (LocalDevice, local, visible)
        if (local->device.backend == device->backend)
            return is_alike(device, &local->device);
    return false;
}

/* A program takes the first device that it is shown, and the loaders confirm which that is. */
static bool pin_natively(const Lister *lister, const GPtrArray *devices, const LocalDevice *chosen,
                         GStrv *variables, GError **error)
{
    const Device *device = &chosen->device;
    bool is_only_driver = !map_get(chosen->pin, LEVEL_ZERO_DRIVERS);
    if (device->backend == BACKEND_LEVEL_ZERO && is_only_driver &&
        is_pinned(lister, devices, device))
        return true;
    map_merge(variables, chosen->pin);
    if (!has_rival(devices, chosen))
        return true;

    add_pocl_pin(devices, chosen, variables);
    g_autoptr(GPtrArray) visible = lister_list(lister, *variables, error);
    if (!visible)
        return false;
    if (!comes_first(visible, device))
        return fail(error, ERROR_UNANSWERED,
                    "%s cannot be pinned: its driver lists another device first", chosen->selector);
    return true;
}

bool pin_device(const Lister *lister, const GPtrArray *devices, const LocalDevice *chosen,
                GStrv *variables, GError **error)
{
    if (lister->sycl_ls)
        return pin_for_sycl(lister, devices, chosen, variables, error);
    return pin_natively(lister, devices, chosen, variables, error);
}
