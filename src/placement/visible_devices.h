/* What tests would see of this machine under --toolchain and --driver. `devices` and
 * `doctor` ask this without a replay. */
#pragma once

#include "device/probe.h"
#include "recipe/overrides.h"

typedef struct {
    Inventory *inventory; /* With a toolchain, its sycl-ls listed these. */
    GStrv simulates;      /* The driver can simulate GPUs of these architectures. */
} VisibleDevices;

VisibleDevices *visible_devices_list(const Overrides *overrides, GError **error);
void visible_devices_free(VisibleDevices *visible);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VisibleDevices, visible_devices_free)
