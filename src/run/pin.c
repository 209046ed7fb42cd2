#include "run/pin.h"

#include "device/probe.h"
#include "device/selector.h"
#include "device/sycl_ls.h"

#define MOST_MASKS 16

bool pin_uses_sycl_ls(const Run *run, const Batch *batch)
{
    return batch->suite->devices == DEVICES_SYCL ||
           (run->toolchain && text_equal(run->cxx, run->toolchain_compiler) &&
            file_exists_in(run->toolchain, "bin/sycl-ls"));
}

GPtrArray *pin_list_devices(Run *run, const Batch *batch, char *const *more, GError **error)
{
    g_auto(GStrv) variables = g_strdupv(batch->variables);
    map_merge(&variables, more);
    if (!pin_uses_sycl_ls(run, batch)) {
        g_auto(GStrv) environment = g_strdupv(run->environment);
        map_merge(&environment, variables);
        g_autoptr(Inventory) inventory = probe_devices(environment, error);
        STRV_EACH (problem, (inventory ? inventory->problems : NULL))
            if (text_after(*problem, "the "))
                run_note(run, "%s", *problem);
        return inventory ? g_ptr_array_ref(inventory->devices) : NULL;
    }
    g_autofree char *program = path_join(run->toolchain, "bin", "sycl-ls");
    g_autoptr(StepOutput) listing = step_run(run,
                                             &(Step){.label = "devices",
                                                     .argv = WORDS(program, "--verbose"),
                                                     .variables = variables,
                                                     .timeout = probe_timeout(),
                                                     .quiet = true},
                                             error);
    if (listing && (listing->status || listing->timed_out)) {
        fail(error, ERROR_UNANSWERED, "sycl-ls %s; see %s",
             listing->timed_out    ? "hung"
             : listing->status < 0 ? "crashed"
                                   : "failed",
             listing->log_path);
        return NULL;
    }
    GPtrArray *devices = listing ? sycl_ls_parse(listing->text) : NULL;
    if (devices)
        selector_label(devices);
    return devices;
}

guint pin_count_peers(const GPtrArray *devices, const Device *device, bool unlike)
{
    guint count = 0;
    ARRAY_EACH (LocalDevice, local, devices) {
        const Device *other = &local->device;
        bool alike = !device_differs(device, other) && text_equal(device->driver, other->driver);
        count += text_equal(other->backend, device->backend) &&
                 text_equal(other->type, device->type) && !(unlike && alike);
    }
    return count;
}

/* Each a list of variables that might leave the chosen device alone, likeliest first. */
static GPtrArray *candidate_pins(Run *run, const LocalDevice *chosen, guint devices)
{
    GPtrArray *pins = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(Inventory) native = text_equal(chosen->device.backend, "opencl") && !run->image
                                      ? probe_devices(run->environment, NULL)
                                      : inventory_new();
    for (guint i = 0; native && i < native->devices->len; i++) {
        const LocalDevice *local = native->devices->pdata[i];
        if (text_equal(local->device.backend, "opencl") &&
            text_equal(local->device.name, chosen->device.name))
            g_ptr_array_add(pins, g_strdupv(local->pin));
    }
    const char *variable = text_equal(chosen->device.backend, "cuda")  ? "CUDA_VISIBLE_DEVICES"
                           : text_equal(chosen->device.backend, "hip") ? "HIP_VISIBLE_DEVICES"
                                                                       : "ZE_AFFINITY_MASK";
    g_auto(GStrv) allowed = g_strsplit(text_or(map_get(run->environment, variable), ""), ",", -1);
    guint masks = allowed[0] ? strv_count(allowed) : MIN(devices, MOST_MASKS);
    for (guint i = 0; i < masks; i++) {
        guint number = (guint)((chosen->index + i) % masks);
        GStrv pin = NULL;
        if (allowed[0])
            map_set(&pin, variable, allowed[number]);
        else
            strv_addf(&pin, "%s=%u", variable, number);
        g_ptr_array_add(pins, pin);
    }
    return pins;
}

static bool pin_for_sycl(Run *run, Batch *batch, const GPtrArray *devices,
                         const LocalDevice *chosen, bool by_number, GError **error)
{
    /* Like devices stay visible, as in CI, for tests that need several. */
    if (pin_count_peers(devices, &chosen->device, !by_number) == (by_number ? 1 : 0))
        return true;
    g_autoptr(GPtrArray) pins = candidate_pins(run, chosen, devices->len);
    for (guint i = 0; i < pins->len; i++) {
        g_autoptr(GPtrArray) left = pin_list_devices(run, batch, pins->pdata[i], error);
        if (!left)
            return false;
        guint peers = pin_count_peers(left, &chosen->device, false);
        if (peers && !pin_count_peers(left, &chosen->device, true) && (peers == 1 || !by_number)) {
            map_merge(&batch->variables, pins->pdata[i]);
            return true;
        }
    }
    return fail(error, ERROR_UNANSWERED,
                "sycl-ls shows that %s cannot be told apart from the other %s:%s devices",
                chosen->selector, chosen->device.backend, chosen->device.type);
}

/* A program takes the first device of the one driver that it is shown. */
static bool pin_natively(Batch *batch, const GPtrArray *devices, const LocalDevice *chosen,
                         bool by_number, GError **error)
{
    /* Like GPUs stay visible, as for SYCL tests. */
    bool alone = !by_number && text_equal(chosen->device.backend, "level_zero");
    ARRAY_EACH (LocalDevice, local, devices)
        alone &= !text_equal(local->device.backend, "level_zero") ||
                 !device_differs(&chosen->device, &local->device);
    if (alone)
        return true;
    map_merge(&batch->variables, chosen->pin);
    g_autofree char *pin = strv_join("\n", chosen->pin);
    ARRAY_EACH (LocalDevice, local, devices) {
        g_autofree char *other = strv_join("\n", local->pin);
        if (!text_equal(local->device.backend, chosen->device.backend) || !text_equal(pin, other))
            continue;
        if (!device_differs(&chosen->device, &local->device))
            return true;
        g_autofree char *kind =
            text_has(chosen->device.platform, "Portable Computing")
                ? pattern_capture("^(basic|pthread|cpu-minimal|cpu)-", chosen->device.name)
                : NULL;
        if (!kind)
            return fail(error, ERROR_UNANSWERED,
                        "%s cannot be pinned: its driver lists another device first",
                        chosen->selector);
        map_set(&batch->variables, "POCL_DEVICES", kind);
        break;
    }
    return true;
}

bool pin_device(Run *run, Batch *batch, const GPtrArray *devices, const LocalDevice *chosen,
                GError **error)
{
    bool by_number = pattern_match(":\\d+$", run->overrides->device, NULL);
    return pin_uses_sycl_ls(run, batch)
               ? pin_for_sycl(run, batch, devices, chosen, by_number, error)
               : pin_natively(batch, devices, chosen, by_number, error);
}
