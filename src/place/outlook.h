/* An outlook is what tests would see of this machine under --toolchain and --driver. `devices` and
 * `doctor` take one without a replay. */
#pragma once

#include "device/probe.h"
#include "recipe/overrides.h"

typedef struct {
    Inventory *inventory; /* With a toolchain, its sycl-ls listed these. */
    GStrv simulates;      /* The driver can simulate GPUs of these architectures. */
} Outlook;

Outlook *outlook_take(const Overrides *overrides, GError **error);
void outlook_free(Outlook *outlook);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outlook, outlook_free)
