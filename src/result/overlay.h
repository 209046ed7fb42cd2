/* What a result says of an overlay: the parts of a toolchain that were rebuilt, and laid over a
 * copy of a prebuilt one. A replay that used none has no parts. */
#pragma once

#include "base/schema.h"

typedef struct {
    GStrv parts, targets;
    GStrv libraries; /* the shared ones that were rebuilt, */
    GStrv loaded;    /* and those that the tests were seen to load */

    char *base; /* the prebuilt toolchain */
    char *base_commit;
    bool other_compiler; /* The base's compiler may be of other sources than the tree's. */
    GStrv differs;       /* sentences on how a whole build would have been different */

    gint64 steps, whole_steps; /* Both count ninja's steps from nothing. */
    double whole_seconds;      /* estimated from the overlay's own steps */
} Overlay;
SCHEMA_DECLARE(Overlay, overlay)
