#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <sycl/sycl.hpp>

struct Device {
    const char *backend, *type, *architecture;
    char name[256], platform[256], driver[64];
    cl_device_id id; // runs its kernels; for Level Zero, that is the first OpenCL device
};

// Those that ONEAPI_DEVICE_SELECTOR accepts. There is room for 16.
int list_devices(Device *devices);

enum Handle { EVENT, SAMPLER };
void count_create(Handle kind);
void count_destroy(Handle kind);
