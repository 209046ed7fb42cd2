/* What a result says of an overlay: the parts of a toolchain that were rebuilt, and laid over a
 * copy of a prebuilt one. A replay that used none has no parts. */
#pragma once

#include "base/schema.h"

typedef struct {
    GStrv parts, targets;
    GStrv libraries; /* These shared libraries were rebuilt, */
    GStrv loaded;    /* and the tests were seen to load these of them. */

    char *base; /* This names the prebuilt toolchain. */
    char *base_commit;
    bool other_compiler; /* The base's compiler may be of other sources than the tree's. */
    GStrv differs;       /* These sentences say how a whole build would have been different. */

    gint64 steps, whole_steps; /* Both count ninja's steps from nothing. */
    double whole_seconds;      /* This is estimated from the overlay's own steps. */
} Overlay;
SCHEMA_DECLARE(Overlay, overlay)
