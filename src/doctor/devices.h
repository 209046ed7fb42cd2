/* These are the doctor's checks of loaders, drivers and GPUs. Each appends Checkups. */
#pragma once

#include "device/probe.h"

/* Checks that a backend has a device and no broken driver. It knows level_zero and opencl. */
void doctor_check_backend(GPtrArray *checkups, const Inventory *inventory, const char *backend);

/* Checks that the user may open each GPU. */
void doctor_check_gpu_nodes(GPtrArray *checkups);

void doctor_check_simulation(GPtrArray *checkups, char *const *architectures);
