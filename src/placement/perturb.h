/* Noise is what a busy CI machine does to a test, and an idle desk does not: load on its cores or
 * its memory, a single core, or a heap whose freed blocks do not keep their contents. */
#pragma once

#include "exec/context.h"
#include "placement/placement_value.h"

/* Adds the recipe's noise to the placement's variables and launcher. */
bool perturb_prepare(const Context *context, Placement *placement, GError **error);
