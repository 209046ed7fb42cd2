/* A test may need other devices than its own, as one that compares platforms does. Its companions
 * are the local devices that stand for the others that CI's tests saw. */
#pragma once

#include "placement/lister.h"
#include "placement/placement_value.h"

/* Pins the chosen device, and from the rung `devices` on leaves its companions visible too. Those
 * of CI's devices that the tests then lack are recorded as a difference. `devices` are all the
 * LocalDevices that the lister sees. */
bool companions_pin(const Lister *lister, const Batch *batch, const GPtrArray *devices,
                    const LocalDevice *chosen, Placement *placement, GError **error);
