#include "runtime.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <level_zero/ze_api.h>

static bool selected(const char *backend, const char *type)
{
    const char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
    char own[32];
    snprintf(own, sizeof own, "%s:%s", backend, type);
    return !selector || strstr(selector, own);
}

static int list_level_zero(Device *devices, cl_device_id engine)
{
    ze_driver_handle_t driver = nullptr;
    ze_device_handle_t handles[8];
    uint32_t drivers = 1;
    uint32_t count = 8;
    if (zeInit(0) || zeDriverGet(&drivers, &driver) || !drivers ||
        zeDeviceGet(driver, &count, handles))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        ze_device_properties_t about = {};
        zeDeviceGetProperties(handles[i], &about);
        devices[i] = {"level_zero",
                      "gpu",
                      about.deviceId == 0x9A49 ? "intel_gpu_tgllp" : "intel_gpu_adl_s",
                      "",
                      "Intel(R) Level-Zero",
                      "1.3.28717",
                      engine};
        snprintf(devices[i].name, sizeof devices[i].name, "%s", about.name);
        if (strstr(about.name, "[0x")) // The real runtime cannot name a simulated GPU either.
            devices[i].architecture = "unknown";
    }
    return static_cast<int>(count);
}

static int list_opencl(Device *devices)
{
    cl_platform_id platforms[4];
    cl_uint platform_count = 0;
    int total = 0;
    clGetPlatformIDs(4, platforms, &platform_count);
    for (cl_uint p = 0; p < platform_count && p < 4; p++) {
        cl_device_id ids[2];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 2, ids, &count);
        for (cl_uint i = 0; i < count && i < 2; i++) {
            cl_device_type type = 0;
            clGetDeviceInfo(ids[i], CL_DEVICE_TYPE, sizeof type, &type, nullptr);
            Device &device = devices[total++] = {
                "opencl", type & CL_DEVICE_TYPE_CPU ? "cpu" : "gpu", "unknown", "", "", "", ids[i]};
            clGetDeviceInfo(ids[i], CL_DEVICE_NAME, sizeof device.name, device.name, nullptr);
            clGetDeviceInfo(ids[i], CL_DRIVER_VERSION, sizeof device.driver, device.driver,
                            nullptr);
            clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof device.platform,
                              device.platform, nullptr);
        }
    }
    return total;
}

int list_devices(Device *devices)
{
    Device opencl[8] = {};
    int opencl_count = list_opencl(opencl);
    int count = selected("level_zero", "gpu") ? list_level_zero(devices, opencl[0].id) : 0;
    for (int i = 0; i < opencl_count; i++)
        if (selected("opencl", opencl[i].type))
            devices[count++] = opencl[i];
    return count;
}
