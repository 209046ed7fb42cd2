/* Follows a change through a configured tree. The profile's table only proposes parts: what the
 * change goes into is for the tree to say, since upstream moves code between its libraries. */
#pragma once

#include "toolchain/overlay_base.h"
#include "toolchain/tree.h"

typedef struct {
    const Context *context;
    const BuildTree *tree;
    const Graph *whole, *cut; /* The second is without the waits that an overlay skips. */
    OverlayBase *base;
    GStrv rebuilt; /* what the base's needed parts make */
    bool is_built; /* They have made it, so ninja knows the headers that each object read. */
} OverlayReach;

/* Makes the base need each further part that the change goes into, and tells whether there was one.
 * If the change goes into something that no part rebuilds, it sets the base's refusal. */
bool overlay_reach_widen(const OverlayReach *reach);

/* Lists the rebuilt programs and shared libraries that hold one of the files. */
GStrv overlay_reach_products(const OverlayReach *reach, char *const *files);
