/* A Level Zero driver that only lists devices, for the real loader's ZE_ENABLE_ALT_DRIVERS.
 * ZE_STANDIN_DEVICES gives their PCI ids, as "9A49 4680"; ZE_STANDIN_FAULT is crash or hang.
 * Asked to simulate, it lists one GPU under the id that Debian 12's real driver gives it. */
#include <level_zero/ze_ddi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint32_t ids[8];
static uint32_t id_count;
static int simulating;

static uint32_t simulated_id(const char *family)
{
    if (family && strcmp(family, "tgllp") == 0)
        return 0xFF20;
    if (family && strcmp(family, "acm-g10") == 0)
        return 0x4F80;
    if (family && strcmp(family, "pvc") == 0)
        return 0x0BD5;
    return 0;
}

static ze_result_t initialise(ze_init_flags_t flags)
{
    (void)flags;
    const char *fault = getenv("ZE_STANDIN_FAULT");
    if (fault && strcmp(fault, "crash") == 0)
        abort();
    if (fault)
        pause();
    const char *mode = getenv("SetCommandStreamReceiver");
    simulating = getenv("NEOReadDebugKeys") && mode && strcmp(mode, "1") == 0;
    if (simulating) {
        ids[0] = simulated_id(getenv("ProductFamilyOverride"));
        id_count = 1;
        return ZE_RESULT_SUCCESS;
    }
    const char *mask = getenv("ZE_AFFINITY_MASK");
    char *list = getenv("ZE_STANDIN_DEVICES");
    id_count = 0;
    for (int index = 0; list && *list && index < 8; index++) {
        uint32_t id = (uint32_t)strtoul(list, &list, 16);
        if (!mask || strchr(mask, '0' + index))
            ids[id_count++] = id;
    }
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    *count = 1;
    if (drivers)
        drivers[0] = (ze_driver_handle_t)ids;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t describe_driver(ze_driver_handle_t driver, ze_driver_properties_t *about)
{
    (void)driver;
    about->driverVersion = 1U << 24 | 3U << 16 | 28717;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count,
                               ze_device_handle_t *devices)
{
    (void)driver;
    *count = id_count;
    for (uint32_t i = 0; devices && i < id_count; i++)
        devices[i] = (ze_device_handle_t)&ids[i];
    return ZE_RESULT_SUCCESS;
}

static ze_result_t describe_device(ze_device_handle_t device, ze_device_properties_t *about)
{
    about->type = ZE_DEVICE_TYPE_GPU;
    about->vendorId = 0x8086;
    about->deviceId = *(uint32_t *)device;
    snprintf(about->name, sizeof about->name, "Intel(R) %s",
             about->deviceId == 0x9A49 ? "Iris(R) Xe Graphics" : "UHD Graphics 770");
    if (simulating)
        snprintf(about->name, sizeof about->name, "Intel(R) Graphics [0x%04x]", about->deviceId);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetGlobalProcAddrTable(ze_api_version_t version, ze_global_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnInit = initialise;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDriverProcAddrTable(ze_api_version_t version, ze_driver_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnGet = get_drivers;
    pDdiTable->pfnGetProperties = describe_driver;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetDeviceProcAddrTable(ze_api_version_t version, ze_device_dditable_t *pDdiTable)
{
    (void)version;
    pDdiTable->pfnGet = get_devices;
    pDdiTable->pfnGetProperties = describe_device;
    return ZE_RESULT_SUCCESS;
}

/* The loader wants every other table too; the linker points them here. */
ze_result_t empty_table(void);
ze_result_t empty_table(void)
{
    return ZE_RESULT_SUCCESS;
}
