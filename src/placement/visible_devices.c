#include "placement/visible_devices.h"

#include "base/text.h"
#include "device/simulatable.h"
#include "device/simulation.h"
#include "placement/driver.h"
#include "placement/lister.h"

void visible_devices_free(VisibleDevices *visible)
{
    inventory_free(visible->inventory);
    g_strfreev(visible->simulates);
    g_free(visible);
}

/* The logs stay in the cache, since an error may point to them. */
static Executor *open_executor(const Overrides *overrides, GError **error)
{
    g_autofree char *identity =
        g_strconcat(text_or(overrides->toolchain, ""), "\n", text_or(overrides->driver, ""), NULL);
    g_autofree char *digest = text_digest(identity);
    g_autofree char *directory = cache_path("icd", digest);
    if ((overrides->toolchain || overrides->driver) && !directory_make(directory, error))
        return NULL;
    return exec_new(directory);
}

static Inventory *ask_toolchain(Executor *exec, const Toolchain *toolchain,
                                char *const *environment, GError **error)
{
    g_autofree char *sycl_ls = path_join(toolchain->root, "bin", "sycl-ls");
    GPtrArray *devices =
        lister_list(&(Lister){&(Context){.exec = exec}, sycl_ls, environment}, NULL, error);
    if (!devices)
        return NULL;
    Inventory *inventory = inventory_new();
    g_ptr_array_unref(inventory->devices);
    inventory->devices = devices;
    return inventory;
}

static bool level_zero_is_troubled(const Inventory *inventory)
{
    ARRAY_EACH (Trouble, trouble, inventory->troubles)
        if (trouble->backend == BACKEND_LEVEL_ZERO)
            return true;
    return false;
}

VisibleDevices *visible_devices_list(const Overrides *overrides, GError **error)
{
    g_autoptr(Executor) exec = open_executor(overrides, error);
    if (!exec || !simulation_refuse_sockets(exec_environment(exec), error))
        return NULL;
    g_auto(GStrv) environment = g_strdupv((char **)exec_environment(exec));
    g_autoptr(Toolchain) toolchain = NULL;
    if (overrides->toolchain) {
        toolchain = toolchain_open(exec, overrides->toolchain, error);
        if (!toolchain)
            return NULL;
        toolchain_add_to_paths(toolchain, &environment);
    }
    g_autoptr(Driver) driver = driver_find(exec, overrides->driver, error);
    if (!driver)
        return NULL;
    driver_add_to_environment(driver, &environment);

    g_autoptr(VisibleDevices) visible = g_new0(VisibleDevices, 1);
    if (toolchain)
        visible->inventory = ask_toolchain(exec, toolchain, environment, error);
    else
        visible->inventory = probe_devices(BACKEND_UNKNOWN, environment, NULL, error);
    if (!visible->inventory)
        return NULL;
    if (!level_zero_is_troubled(visible->inventory))
        visible->simulates = simulatable_list(environment, NULL);
    return g_steal_pointer(&visible);
}
