/* An overlay is the runtime, its headers or its adapters, built from the tree under test and laid
 * over a copy of a prebuilt toolchain. No compiler is built. A finished one is an entry of the
 * cache that never changes, so replays share it as they do a download. */
#pragma once

#include "toolchain/origin.h"

/* Where no overlay can serve, the first fails, and the second returns NULL with no error. */
Toolchain *overlay_obtain(const Context *context, const Sources *sources, GError **error);
Toolchain *overlay_try(const Context *context, const Sources *sources, GError **error);
