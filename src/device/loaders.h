/* Talks to the OpenCL and Level Zero loaders. Drivers crash and hang, so this runs only in the
 * child that probe.c starts. Both add LocalDevices, and fail when the loader is not installed. */
#pragma once

#include "device/device.h"

bool loaders_list_opencl(GPtrArray *devices, GError **error);
bool loaders_list_level_zero(GPtrArray *devices, GError **error);
