/* The part of a placement that concerns the device: whether the tests need one,
 * which is the closest to CI's, and how it differs from that. It is private to placement/. */
#pragma once

#include "placement/placement_value.h"

/* Fills in the placement's device, devices and lock, and adds to its variables. */
bool device_choice_settle(const Context *context, const Build *build, const Batch *batch,
                          Placement *placement, GError **error);
