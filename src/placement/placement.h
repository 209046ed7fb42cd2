/* Settles where a batch's tests run and what they see there. It chooses the device,
 * hides the others, and holds the device for as long as the placement lives. */
#pragma once

#include "placement/driver.h"
#include "placement/placement_value.h"
#include "toolchain/build.h"

/* Under `survey`, only `devices` is filled in. */
Placement *placement_choose(const Context *context, const Build *build, const Driver *driver,
                            const Batch *batch, GError **error);
void placement_free(Placement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placement, placement_free)
