/* Finds out, by trying each, which GPUs the driver here can simulate. */
#pragma once

#include "base/sandbox.h"
#include "device/device.h"

#define HOW_TO_GET_A_SIMULATOR                                                                     \
    "install Intel's GPU driver (apt install libze1 libze-intel-gpu1, or intel-opencl-icd on "     \
    "Debian 12), or unpack a release of intel/compute-runtime and give --driver DIR"

/* Returns the short names of their architectures, or NULL when there is no such driver. */
GStrv simulatable_list(char *const *environment, const Sandbox *sandbox);
