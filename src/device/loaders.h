/* Talks to the OpenCL and Level Zero loaders. Drivers crash and hang, so it runs only
 * in the child that probe.c starts. */
#pragma once

#include "device/device.h"

/* Both append LocalDevices, and fail when the loader is not installed. */
bool loaders_list_opencl(GPtrArray *devices, GError **error);
bool loaders_list_level_zero(GPtrArray *devices, GError **error);
