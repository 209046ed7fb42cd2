#include "device/loaders.h"

#include "base/text.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <level_zero/ze_api.h>

#define MOST 64U /* This limits the platforms, and the devices of each. */
#define INTEL_VENDOR 0x8086
#define DEVICE_ID_INTEL 0x4251 /* cl_intel_device_attribute_query */

/* Declares a local pointer that shadows an API function, so that nothing links to the loader. */
#define IMPORT(library, function)                                                                  \
    __typeof__(&function) function = __extension__(__typeof__(function)) dlsym(library, #function)

static void *open_loader(const char *name, GError **error)
{
    void *library = dlopen(name, RTLD_NOW);
    if (!library)
        fail(error, ERROR_NOT_FOUND, "%s", dlerror());
    return library;
}

/* Oclgrind claims every type, and runs on the CPU. */
static DeviceType opencl_type(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_CPU)
        return DEVICE_CPU;
    if (type & CL_DEVICE_TYPE_GPU)
        return DEVICE_GPU;
    return DEVICE_FPGA;
}

static void describe_opencl(void *loader, cl_platform_id platform, cl_device_id id, Device *device)
{
    IMPORT(loader, clGetPlatformInfo);
    IMPORT(loader, clGetDeviceInfo);
    char text[1024] = "";
    if (clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text - 1, text, NULL) == CL_SUCCESS)
        device->platform = g_strdup(g_strstrip(text));
    if (clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof text - 1, text, NULL) == CL_SUCCESS)
        device->name = g_strdup(g_strstrip(text));
    if (clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof text - 1, text, NULL) == CL_SUCCESS)
        device->driver = g_strdup(g_strstrip(text));

    cl_device_type type = 0;
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    device->type = opencl_type(type);

    cl_uint vendor = 0;
    cl_uint pci_id = 0;
    clGetDeviceInfo(id, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
    if (vendor == INTEL_VENDOR && (type & CL_DEVICE_TYPE_GPU) &&
        clGetDeviceInfo(id, DEVICE_ID_INTEL, sizeof pci_id, &pci_id, NULL) == CL_SUCCESS)
        device->architecture = g_strdup(device_architecture_of_id(pci_id));
}

bool loaders_list_opencl(GPtrArray *devices, GError **error)
{
    void *loader = open_loader("libOpenCL.so.1", error);
    if (!loader)
        return false;
    IMPORT(loader, clGetPlatformIDs);
    IMPORT(loader, clGetDeviceIDs);
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST, platforms, &platform_count) != CL_SUCCESS)
        return true;
    for (cl_uint p = 0; p < MIN(platform_count, MOST); p++) {
        cl_device_id ids[MOST];
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST, ids, &count) != CL_SUCCESS)
            continue;
        for (cl_uint d = 0; d < MIN(count, MOST); d++)
            describe_opencl(loader, platforms[p], ids[d],
                            &local_devices_add(devices, BACKEND_OPENCL)->device);
    }
    return true;
}

/* A driver may list a GPU that it simulates with no threads. */
static bool allows_no_work_group(void *loader, ze_device_handle_t device)
{
    IMPORT(loader, zeDeviceGetComputeProperties);
    ze_device_compute_properties_t limits = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    if (zeDeviceGetComputeProperties(device, &limits) != ZE_RESULT_SUCCESS)
        return false;
    return limits.maxTotalGroupSize == 0;
}

static void list_level_zero_driver(void *loader, ze_driver_handle_t driver, GPtrArray *devices)
{
    IMPORT(loader, zeDriverGetProperties);
    IMPORT(loader, zeDeviceGet);
    IMPORT(loader, zeDeviceGetProperties);
    ze_driver_properties_t about = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    ze_device_handle_t handles[MOST];
    uint32_t count = 0;
    /* Intel's driver 22.43 takes a count that is too large at its word, and crashes. */
    if (zeDriverGetProperties(driver, &about) != ZE_RESULT_SUCCESS ||
        zeDeviceGet(driver, &count, NULL) != ZE_RESULT_SUCCESS)
        return;
    count = MIN(count, MOST);
    if (!count || zeDeviceGet(driver, &count, handles) != ZE_RESULT_SUCCESS)
        return;
    for (uint32_t d = 0; d < MIN(count, MOST); d++) {
        ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
        if (zeDeviceGetProperties(handles[d], &properties) != ZE_RESULT_SUCCESS ||
            properties.type != ZE_DEVICE_TYPE_GPU)
            continue;
        LocalDevice *local = local_devices_add(devices, BACKEND_LEVEL_ZERO);
        local->cannot_launch = allows_no_work_group(loader, handles[d]);
        Device *device = &local->device;
        uint32_t version = about.driverVersion;
        device->type = DEVICE_GPU;
        device->name = g_strndup(properties.name, sizeof properties.name);
        device->driver =
            g_strdup_printf("%u.%u.%u", version >> 24, (version >> 16) & 0xFF, version & 0xFFFF);
        if (properties.vendorId == INTEL_VENDOR)
            device->architecture = g_strdup(device_architecture_of_id(properties.deviceId));
    }
}

bool loaders_list_level_zero(GPtrArray *devices, GError **error)
{
    void *loader = open_loader("libze_loader.so.1", error);
    if (!loader)
        return false;
    IMPORT(loader, zeInit);
    IMPORT(loader, zeDriverGet);
    ze_driver_handle_t drivers[MOST];
    uint32_t count = 0;
    /* The loader wants to be asked for the count first. */
    if (zeInit(0) != ZE_RESULT_SUCCESS || zeDriverGet(&count, NULL) != ZE_RESULT_SUCCESS)
        return true;
    count = MIN(count, MOST);
    if (zeDriverGet(&count, drivers) != ZE_RESULT_SUCCESS)
        return true;
    for (uint32_t i = 0; i < count; i++)
        list_level_zero_driver(loader, drivers[i], devices);
    return true;
}
