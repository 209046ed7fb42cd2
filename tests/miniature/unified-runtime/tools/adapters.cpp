#include "adapters.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cstdlib>
#include <cstring>

static bool selected(const char *backend)
{
    const char *selector = getenv("ONEAPI_DEVICE_SELECTOR");
    return !selector || strstr(selector, backend);
}

static int list_opencl(Device &device)
{
    cl_platform_id platform = nullptr;
    cl_device_id id = nullptr;
    if (clGetPlatformIDs(1, &platform, nullptr) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &id, nullptr))
        return 0;
    device = {"opencl", "UR_BACKEND_OPENCL", "", "", ""};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof device.platform, device.platform, nullptr);
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof device.name, device.name, nullptr);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof device.driver, device.driver, nullptr);
    return 1;
}

int list_devices(Device *devices)
{
    int count = 0;
    if (HAS_OPENCL && selected("opencl"))
        count += list_opencl(devices[count]);
    if (HAS_NATIVE_CPU && selected("native_cpu"))
        devices[count++] = {"native_cpu", "UR_BACKEND_NATIVE_CPU", "SYCL_NATIVE_CPU",
                            "SYCL Native CPU", "0.0.0"};
    return count;
}
