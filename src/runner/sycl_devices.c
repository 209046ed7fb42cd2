#include "runner/sycl_devices.h"

#include "base/text.h"
#include "device/selector.h"
#include "placement/lister.h"

static GPtrArray *list_devices(const Bench *bench, GError **error)
{
    g_autofree char *sycl_ls =
        lister_find_sycl_ls(bench->context->exec, bench->build, bench->suite);
    Lister lister = {bench->context, sycl_ls, bench->placement->environment};
    return lister_list(&lister, bench->placement->variables, error);
}

static bool same_kind(const Device *entry, const Device *device)
{
    return entry->backend == device->backend && (!entry->type || entry->type == device->type);
}

/* lit refuses an entry whose devices have several architectures. */
static bool is_usable(const GPtrArray *present, const Device *entry)
{
    if (!present)
        return true;
    const Device *found = NULL;
    ARRAY_EACH (LocalDevice, local, present) {
        if (!same_kind(entry, &local->device))
            continue;
        if (found && !text_equal(found->architecture, local->device.architecture))
            return false;
        found = &local->device;
    }
    return found != NULL;
}

/* A list has plain Level Zero beside version 2 only where plain means version 1. */
static GPtrArray *read_list(char *const *selectors)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(device_free);
    bool names_v2 = false;
    STRV_EACH (selector, selectors) {
        Device *entry = device_new();
        selector_read(*selector, entry, NULL);
        names_v2 |= entry->adapter == ADAPTER_V2;
        g_ptr_array_add(entries, entry);
    }
    ARRAY_EACH (Device, entry, entries)
        if (names_v2 && entry->backend == BACKEND_LEVEL_ZERO && !entry->adapter)
            entry->adapter = ADAPTER_V1;
    return entries;
}

/* Returns the entry that means this device, or NULL. */
static const Device *entry_of(const GPtrArray *entries, const Device *device)
{
    ARRAY_EACH (Device, entry, entries) {
        bool other_adapter = entry->adapter && device->adapter && entry->adapter != device->adapter;
        if (same_kind(entry, device) && !other_adapter)
            return entry;
    }
    return NULL;
}

/* Asking for another device than the one that failed is an experiment on that device alone. */
static bool is_experiment(const Bench *bench, const GPtrArray *entries, const Device *own_entry)
{
    const Task *task = bench->context->task;
    if (!task->overrides->device)
        return false;
    ARRAY_EACH (Batch, batch, task->batches)
        if (own_entry && entry_of(entries, batch->wanted) == own_entry)
            return false;
    return true;
}

static void note_shorter_list(const Bench *bench, char *const *kept)
{
    g_autofree char *in_ci = strv_join(";", bench->context->task->ci->devices);
    g_autofree char *here = strv_join(";", kept);
    notes_setting_differs(bench->context->notes, "lit.sycl_devices", in_ci, here);
}

/* `present` holds LocalDevices. A script has none, and assumes any device. */
static void add_those_present(const Bench *bench, const GPtrArray *present,
                              const GPtrArray *entries, GPtrArray *chosen)
{
    char *const *selectors = bench->context->task->recipe->devices;
    const Device *own = &bench->placement->device;
    const Device *own_entry = entry_of(entries, own);
    g_auto(GStrv) kept = NULL;
    g_auto(GStrv) missing = NULL;
    if (!own_entry) {
        g_ptr_array_add(chosen, device_copy(own));
        strv_take(&kept, device_kind(own));
    }
    for (guint i = 0; i < entries->len; i++) {
        const Device *entry = entries->pdata[i];
        if (entry == own_entry) {
            g_ptr_array_add(chosen, device_copy(own));
        } else if (entry->type && is_usable(present, entry)) {
            g_ptr_array_add(chosen, device_copy(entry));
        } else {
            strv_add(&missing, selectors[i]);
            continue;
        }
        strv_add(&kept, selectors[i]);
    }
    if (!missing)
        return;
    note_shorter_list(bench, kept);
    g_autofree char *names = strv_join(" and ", missing);
    notes_doubt(bench->context->notes, NULL, "on fewer devices than in CI: it did not run on %s",
                names);
}

GPtrArray *sycl_devices_choose(const Bench *bench, GError **error)
{
    const Task *task = bench->context->task;
    const Device *own = &bench->placement->device;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new_with_free_func(device_free);
    g_autoptr(GPtrArray) entries = read_list(task->recipe->devices);
    if (entries->len < 2 || is_experiment(bench, entries, entry_of(entries, own))) {
        if (entries->len >= 2)
            note_shorter_list(bench, WORDS(task->overrides->device));
        g_ptr_array_add(chosen, device_copy(own));
        return g_steal_pointer(&chosen);
    }

    g_autoptr(GPtrArray) present = NULL;
    if (!exec_leaves_open(bench->context->exec, "those of CI's devices that are missing go")) {
        present = list_devices(bench, error);
        if (!present)
            return NULL;
    }
    add_those_present(bench, present, entries, chosen);
    return g_steal_pointer(&chosen);
}

void sycl_devices_review(const Bench *bench, Observation *seen)
{
    const Task *task = bench->context->task;
    if (strv_count(task->recipe->devices) < 2 || seen->outcome != OUTCOME_FAILED)
        return;
    const Device *failed_on = &seen->failure->what.device;
    if (!failed_on->backend || same_kind(failed_on, &bench->placement->device))
        return;
    g_autofree char *other = device_describe(failed_on);
    notes_add(bench->context->notes, "it failed here on %s, another device of CI's list", other);
    if (!task->overrides->device)
        return;
    observation_withdraw(seen, g_strdup_printf("it failed on %s, which CI ran beside %s", other,
                                               task->overrides->device));
}
