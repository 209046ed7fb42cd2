/* Chooses the device for a batch, hides the others from it, and confirms that they are hidden. */
#include "base/limits.h"
#include "device/probe.h"
#include "device/selector.h"
#include "device/sycl_ls.h"
#include "run/step.h"

#define MOST_MASKS 16

static bool uses_sycl_ls(const Run *run, const Batch *batch)
{
    return batch->suite->devices == DEVICES_SYCL || (run->toolchain && !run->profile->toolchain_targets && file_exists_in(run->toolchain, "bin/sycl-ls"));
}

/* The devices that the tests would see with these variables too. */
static GPtrArray *list_devices(Run *run, const Batch *batch, char *const *more, GError **error)
{
    g_auto(GStrv) variables = g_strdupv(batch->variables);
    map_merge(&variables, more);
    if (!uses_sycl_ls(run, batch)) {
        g_auto(GStrv) environment = g_strdupv(run->environment);
        map_merge(&environment, variables);
        g_autoptr(Inventory) inventory = probe_devices(environment, error);
        STRV_EACH (problem, (inventory ? inventory->problems : NULL))
            if (text_after(*problem, "the ")) run_note(run, "%s", *problem);
        return inventory ? g_ptr_array_ref(inventory->devices) : NULL;
    }
    g_autofree char *program = path_join(run->toolchain, "bin", "sycl-ls");
    g_autoptr(StepOutput) listing = step_run(run, &(Step){.label = "devices", .argv = WORDS(program, "--verbose"), .variables = variables, .timeout = probe_timeout(), .quiet = true}, error);
    if (listing && (listing->status || listing->timed_out)) {
        fail(error, ERROR_UNANSWERED, "sycl-ls %s; see %s", listing->timed_out ? "hung" : listing->status < 0 ? "crashed" : "failed", listing->log_path);
        return NULL;
    }
    GPtrArray *devices = listing ? sycl_ls_parse(listing->text) : NULL;
    if (devices) selector_label(devices);
    return devices;
}

/* Those that BACKEND:TYPE selects along with the device; with `unlike`, only the ones that differ from it. */
static guint count_peers(const GPtrArray *devices, const Device *device, bool unlike)
{
    guint count = 0;
    ARRAY_EACH (LocalDevice, local, devices) {
        const Device *other = &local->device;
        bool alike = !device_differs(device, other) && text_equal(device->driver, other->driver);
        count += text_equal(other->backend, device->backend) && text_equal(other->type, device->type) && !(unlike && alike);
    }
    return count;
}

/* Each a list of variables that might leave the chosen device alone, likeliest first. */
static GPtrArray *candidate_pins(Run *run, const LocalDevice *chosen, guint devices)
{
    GPtrArray *pins = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(Inventory) native = text_equal(chosen->device.backend, "opencl") && !run->image ? probe_devices(run->environment, NULL) : inventory_new();
    for (guint i = 0; native && i < native->devices->len; i++) {
        const LocalDevice *local = native->devices->pdata[i];
        if (text_equal(local->device.backend, "opencl") && text_equal(local->device.name, chosen->device.name)) g_ptr_array_add(pins, g_strdupv(local->pin));
    }
    const char *variable = text_equal(chosen->device.backend, "cuda") ? "CUDA_VISIBLE_DEVICES" : text_equal(chosen->device.backend, "hip") ? "HIP_VISIBLE_DEVICES" : "ZE_AFFINITY_MASK";
    g_auto(GStrv) allowed = g_strsplit(text_or(map_get(run->environment, variable), ""), ",", -1);
    guint masks = allowed[0] ? strv_count(allowed) : MIN(devices, MOST_MASKS);
    for (guint i = 0; i < masks; i++) {
        guint number = (guint)((chosen->index + i) % masks);
        GStrv pin = NULL;
        if (allowed[0]) map_set(&pin, variable, allowed[number]);
        else strv_addf(&pin, "%s=%u", variable, number);
        g_ptr_array_add(pins, pin);
    }
    return pins;
}

static bool pin_for_sycl(Run *run, Batch *batch, const GPtrArray *devices, const LocalDevice *chosen, GError **error)
{
    /* Like devices stay visible, as in CI, for tests that need several. */
    bool by_number = pattern_match(":\\d+$", run->overrides->device, NULL);
    if (count_peers(devices, &chosen->device, !by_number) == (by_number ? 1 : 0)) return true;
    g_autoptr(GPtrArray) pins = candidate_pins(run, chosen, devices->len);
    for (guint i = 0; i < pins->len; i++) {
        g_autoptr(GPtrArray) left = list_devices(run, batch, pins->pdata[i], error);
        if (!left) return false;
        guint peers = count_peers(left, &chosen->device, false);
        if (peers && !count_peers(left, &chosen->device, true) && (peers == 1 || !by_number)) {
            map_merge(&batch->variables, pins->pdata[i]);
            return true;
        }
    }
    return fail(error, ERROR_UNANSWERED, "sycl-ls shows that %s cannot be told apart from the other %s:%s devices", chosen->selector, chosen->device.backend, chosen->device.type);
}

/* A program takes the first device of the one driver that it is shown. */
static bool pin_natively(Batch *batch, const GPtrArray *devices, const LocalDevice *chosen, GError **error)
{
    map_merge(&batch->variables, chosen->pin);
    g_autofree char *pin = strv_join("\n", chosen->pin);
    ARRAY_EACH (LocalDevice, local, devices) {
        g_autofree char *other = strv_join("\n", local->pin);
        if (!text_equal(local->device.backend, chosen->device.backend) || !text_equal(pin, other)) continue;
        if (!device_differs(&chosen->device, &local->device)) return true;
        g_autofree char *kind = text_has(chosen->device.platform, "Portable Computing") ? pattern_capture("^(basic|pthread|cpu-minimal|cpu)-", chosen->device.name) : NULL;
        if (!kind) return fail(error, ERROR_UNANSWERED, "%s cannot be pinned: its driver lists another device first", chosen->selector);
        map_set(&batch->variables, "POCL_DEVICES", kind);
        break;
    }
    return true;
}

static bool emulate(Run *run, Batch *batch, gint64 count, GError **error)
{
    g_auto(GStrv) kinds = NULL;
    for (gint64 i = 0; i < count; i++) strv_add(&kinds, "pthread");
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, count);
    g_autofree char *pocl_devices = strv_join(" ", kinds);
    if (text_has(batch->device.platform, "Portable Computing")) {
        map_set(&batch->variables, "POCL_DEVICES", pocl_devices);
    } else {
        map_set(&batch->variables, "NEOReadDebugKeys", "1");
        map_set(&batch->variables, "CreateMultipleRootDevices", number);
    }
    if (run->plan) return true;
    g_autoptr(GPtrArray) devices = list_devices(run, batch, NULL, error);
    if (!devices) return false;
    guint seen = count_peers(devices, &batch->device, false);
    if (seen < count) batch->doubt = g_strdup_printf("emulating %s devices did not take effect: %u appeared", number, seen);
    if (batch->doubt) run_note(run, "%s", batch->doubt);
    else run_note(run, "emulating %s devices took effect", number);
    return true;
}

static bool compare_device(Run *run, const Batch *batch, GError **error)
{
    const Device *ci = batch->wanted;
    const Device *local = &batch->device;
    g_autofree char *theirs = device_describe(ci);
    g_autofree char *ours = device_describe(local);
    bool differs = device_differs(ci, local);
    result_compare(run->result, "device", theirs, ours, differs);
    result_compare(run->result, "driver", ci->driver, local->driver, ci->driver && !device_same_driver(ci->driver, local->driver));
    if (local->adapter) result_compare(run->result, "adapter", ci->adapter, local->adapter, ci->adapter && !text_equal(ci->adapter, local->adapter));
    if (!run->result->device.backend) device_complete(&run->result->device, local);
    if (differs && (!run->overrides->device || run->overrides->exact)) return run_substitute(run, "device", theirs, ours, error);
    ui_note("device: %s", ours);
    return true;
}

/* One GPU has the same name under OpenCL and Level Zero. */
static bool hold_device(const Run *run, Batch *batch, GError **error)
{
    g_autofree char *name = g_strdup_printf("device %s %s on %s", text_or(batch->device.name, "?"), text_or(map_get(batch->variables, "ZE_AFFINITY_MASK"), "0"), g_get_host_name());
    batch->device_lock = run->plan ? NULL : lock_take(name, LOCK_EXCLUSIVE, error);
    return run->plan || batch->device_lock;
}

static bool choose_present(Run *run, Batch *batch, GError **error)
{
    const char *selector = run->overrides->device;
    g_autoptr(GPtrArray) devices = list_devices(run, batch, NULL, error);
    if (!devices) return false;
    ARRAY_EACH (LocalDevice, local, devices) strv_add_once(&run->result->devices, local->selector);
    if (run->overrides->survey) return true;
    const LocalDevice *chosen = selector_choose(devices, batch->wanted, selector);
    if (!chosen) {
        g_autofree char *present = strv_join(", ", run->result->devices);
        if (devices->len) return fail(error, ERROR_UNANSWERED, "no device here matches '%s'; there are %s", selector, present);
        return fail(error, ERROR_UNANSWERED, "no device: %s none; `cirepro doctor` says what is missing", uses_sycl_ls(run, batch) ? "sycl-ls lists" : "the loaders list");
    }
    device_complete(&batch->device, &chosen->device);
    return uses_sycl_ls(run, batch) ? pin_for_sycl(run, batch, devices, chosen, error) : pin_natively(batch, devices, chosen, error);
}

static void choose_adapter(const Run *run, Batch *batch)
{
    g_autoptr(Device) typed = device_new();
    selector_read(run->overrides->device, typed, NULL);
    const char *variable = map_get(batch->variables, "UR_LOADER_USE_LEVEL_ZERO_V2");
    const char *by_variable = !variable ? NULL : text_equal(variable, "0") ? "v1" : "v2";
    const char *adapter = text_or(typed->adapter, text_or(by_variable, batch->wanted->adapter));
    if (!text_equal(batch->device.backend, "level_zero")) return;
    if (adapter) map_set(&batch->variables, "UR_LOADER_USE_LEVEL_ZERO_V2", text_equal(adapter, "v2") ? "1" : "0");
    text_set(&batch->device.adapter, adapter);
}

static void assume_in_plan(Run *run, Batch *batch)
{
    selector_read(run->overrides->device, &batch->device, NULL);
    device_complete(&batch->device, &(Device){.backend = (char *)text_or(batch->wanted->backend, "level_zero"), .type = (char *)text_or(batch->wanted->type, "gpu")});
    plan_comment(run, "OPEN: the device is the closest local one to %s:%s, and the others are hidden", batch->device.backend, batch->device.type);
}

bool placement_choose(Run *run, Batch *batch, GError **error)
{
    const Recipe *recipe = run->recipe;
    const Overrides *overrides = run->overrides;
    map_merge(&batch->variables, batch->suite->environment);
    map_merge(&batch->variables, recipe->environment);
    gint64 emulated = recipe->emulate_devices ? recipe->emulate_devices : g_ascii_strtoll(text_or(map_get(recipe->environment, "CreateMultipleRootDevices"), "0"), NULL, 10);
    bool asked_for = overrides->device || overrides->survey || overrides->driver || emulated > 1;
    bool needed = batch->suite->devices == DEVICES_SYCL || (batch->suite->devices == DEVICES_NATIVE && (batch->wanted->backend || asked_for));
    if (text_equal(map_get(recipe->lit, "test-mode"), "build-only")) needed = false;
    if (needed && run->image && !uses_sycl_ls(run, batch)) {
        if (asked_for) return fail(error, ERROR_UNANSWERED, "without sycl-ls, the devices inside an image cannot be listed or chosen");
        g_autofree char *theirs = device_describe(batch->wanted);
        return run_substitute(run, "device", theirs, "whichever the image's drivers give", error);
    }
    if (!needed) {
        if (overrides->device) run_note(run, "these tests use no device, so %s changes nothing", overrides->device);
        return true;
    }

    if (run->plan) assume_in_plan(run, batch);
    else if (!choose_present(run, batch, error)) return false;
    if (overrides->survey) return true;
    choose_adapter(run, batch);
    if (batch->suite->devices == DEVICES_NATIVE) strv_addf(&batch->variables, "ONEAPI_DEVICE_SELECTOR=%s:%s", batch->device.backend, text_or(batch->device.type, "*"));
    return (run->plan || compare_device(run, batch, error)) && (emulated < 2 || emulate(run, batch, MIN(emulated, LIMIT_COPIES), error)) && hold_device(run, batch, error);
}
