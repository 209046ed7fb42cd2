/* Chooses the device for a batch, sets it up, and holds it while the tests run. */
#include "base/limits.h"
#include "device/selector.h"
#include "run/pin.h"

static bool emulate(Run *run, Batch *batch, gint64 count, GError **error)
{
    g_auto(GStrv) kinds = NULL;
    for (gint64 i = 0; i < count; i++)
        strv_add(&kinds, "pthread");
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, count);
    g_autofree char *pocl_devices = strv_join(" ", kinds);
    if (text_has(batch->device.platform, "Portable Computing")) {
        map_set(&batch->variables, "POCL_DEVICES", pocl_devices);
    } else {
        map_set(&batch->variables, "NEOReadDebugKeys", "1");
        map_set(&batch->variables, "CreateMultipleRootDevices", number);
    }
    if (run->plan)
        return true;
    g_autoptr(GPtrArray) devices = pin_list_devices(run, batch, NULL, error);
    if (!devices)
        return false;
    guint seen = pin_count_peers(devices, &batch->device, false);
    if (seen < count)
        batch->doubt =
            g_strdup_printf("emulating %s devices did not take effect: %u appeared", number, seen);
    if (batch->doubt)
        run_note(run, "%s", batch->doubt);
    else
        run_note(run, "emulating %s devices took effect", number);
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
    result_compare(run->result, "driver", ci->driver, local->driver,
                   ci->driver && !device_same_driver(ci->driver, local->driver));
    if (local->adapter)
        result_compare(run->result, "adapter", ci->adapter, local->adapter,
                       ci->adapter && !text_equal(ci->adapter, local->adapter));
    if (!run->result->device.backend)
        device_complete(&run->result->device, local);
    if (differs && (!run->overrides->device || run->overrides->exact))
        return run_substitute(run, "device", theirs, ours, error);
    ui_note("device: %s", ours);
    return true;
}

/* One GPU has the same name under OpenCL and Level Zero. */
static bool hold_device(const Run *run, Batch *batch, GError **error)
{
    g_autofree char *name = g_strdup_printf(
        "device %s %s on %s", text_or(batch->device.name, "?"),
        text_or(map_get(batch->variables, "ZE_AFFINITY_MASK"), "0"), g_get_host_name());
    batch->device_lock = run->plan ? NULL : lock_take(name, LOCK_EXCLUSIVE, error);
    return run->plan || batch->device_lock;
}

static bool choose_present(Run *run, Batch *batch, GError **error)
{
    const char *selector = run->overrides->device;
    g_autoptr(GPtrArray) devices = pin_list_devices(run, batch, NULL, error);
    if (!devices)
        return false;
    ARRAY_EACH (LocalDevice, local, devices)
        strv_add_once(&run->result->devices, local->selector);
    if (run->overrides->survey)
        return true;
    const LocalDevice *chosen = selector_choose(devices, batch->wanted, selector);
    if (!chosen) {
        g_autofree char *present = strv_join(", ", run->result->devices);
        if (devices->len)
            return fail(error, ERROR_UNANSWERED, "no device here matches '%s'; there are %s",
                        selector, present);
        return fail(error, ERROR_UNANSWERED,
                    "no device: %s none; `cirepro doctor` says what is missing",
                    pin_uses_sycl_ls(run, batch) ? "sycl-ls lists" : "the loaders list");
    }
    device_complete(&batch->device, &chosen->device);
    return pin_device(run, batch, devices, chosen, error);
}

static void choose_adapter(const Run *run, Batch *batch)
{
    g_autoptr(Device) typed = device_new();
    selector_read(run->overrides->device, typed, NULL);
    const char *variable = map_get(batch->variables, "UR_LOADER_USE_LEVEL_ZERO_V2");
    const char *by_variable = !variable ? NULL : text_equal(variable, "0") ? "v1" : "v2";
    const char *adapter = text_or(typed->adapter, text_or(by_variable, batch->wanted->adapter));
    if (!text_equal(batch->device.backend, "level_zero"))
        return;
    if (adapter)
        map_set(&batch->variables, "UR_LOADER_USE_LEVEL_ZERO_V2",
                text_equal(adapter, "v2") ? "1" : "0");
    text_set(&batch->device.adapter, adapter);
}

static void assume_in_plan(Run *run, Batch *batch)
{
    selector_read(run->overrides->device, &batch->device, NULL);
    device_complete(&batch->device,
                    &(Device){.backend = (char *)text_or(batch->wanted->backend, "level_zero"),
                              .type = (char *)text_or(batch->wanted->type, "gpu")});
    plan_comment(run,
                 "OPEN: the device is the closest local one to %s:%s, and the others are hidden",
                 batch->device.backend, batch->device.type);
}

/* In CI, lit stood between the job and a googletest binary: a variable reached the test only if
 * that commit's configuration names it. */
static void add_suite_variables(const Run *run, Batch *batch)
{
    const Suite *suite = batch->suite;
    g_autofree char *config = suite->lit_config && run->source_directory && !run->plan
                                  ? path_join(run->source_directory, suite->lit_config)
                                  : NULL;
    g_auto(GStrv) offered = config ? g_strdupv(run->recipe->job_environment) : NULL;
    map_merge(&offered, suite->environment);
    STRV_EACH (entry, offered) {
        g_autofree char *name = entry_name(*entry);
        if (!config || file_contains(config, name))
            map_merge(&batch->variables, WORDS(*entry));
    }
}

static bool links_a_loader(const Run *run)
{
    g_autofree char *rules = path_join(text_or(run->build_directory, "/"), "build.ninja");
    return file_contains(rules, "OpenCL") || file_contains(rules, "ze_loader");
}

bool placement_choose(Run *run, Batch *batch, GError **error)
{
    const Recipe *recipe = run->recipe;
    const Overrides *overrides = run->overrides;
    add_suite_variables(run, batch);
    map_merge(&batch->variables, recipe->environment);
    gint64 emulated =
        recipe->emulate_devices
            ? recipe->emulate_devices
            : g_ascii_strtoll(
                  text_or(map_get(recipe->environment, "CreateMultipleRootDevices"), "0"), NULL,
                  10);
    bool asked_for = overrides->device || overrides->survey || overrides->driver || emulated > 1;
    bool needed =
        batch->suite->devices == DEVICES_SYCL ||
        (batch->suite->devices == DEVICES_NATIVE && (batch->wanted->backend || asked_for));
    if (text_equal(map_get(recipe->lit, "test-mode"), "build-only"))
        needed = false;
    if (needed && run->image && !pin_uses_sycl_ls(run, batch)) {
        if (asked_for)
            return fail(error, ERROR_UNANSWERED,
                        "without sycl-ls, the devices inside an image cannot be listed or chosen");
        g_autofree char *theirs = device_describe(batch->wanted);
        return run_substitute(run, "device", theirs, "whichever the image's drivers give", error);
    }
    if (!needed) {
        if (overrides->device)
            run_note(run, "these tests use no device, so %s changes nothing", overrides->device);
        else if (batch->suite->devices == DEVICES_NATIVE && links_a_loader(run))
            run_note(
                run,
                "CI's log names no device, so the tests pick their own; --device or `cirepro matrix` pins one");
        return true;
    }

    if (run->plan)
        assume_in_plan(run, batch);
    else if (!choose_present(run, batch, error))
        return false;
    if (overrides->survey)
        return true;
    choose_adapter(run, batch);
    if (batch->suite->devices == DEVICES_NATIVE)
        strv_addf(&batch->variables, "ONEAPI_DEVICE_SELECTOR=%s:%s", batch->device.backend,
                  text_or(batch->device.type, "*"));
    return (run->plan || compare_device(run, batch, error)) &&
           (emulated < 2 || emulate(run, batch, MIN(emulated, LIMIT_COPIES), error)) &&
           hold_device(run, batch, error);
}
