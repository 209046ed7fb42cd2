/* A placement is the value that this stage gives: the device and all that the tests see there.
 * placement.h has the stage itself. */
#pragma once

#include "base/files.h"
#include "placement/checks.h"

typedef struct {
    Device device; /* It has no backend if the tests need no device, or pick their own. */
    GStrv devices; /* the selectors of all the devices that could have run the tests */

    GStrv environment; /* The runner starts in this. */
    GStrv variables;   /* These must reach the tests themselves, whatever the runner hides. */
    GStrv launcher;    /* These words go before the runner's command. */
    char *caches;      /* The drivers keep compiled kernels in this directory. */
    Checks checks;

    Lock *device_lock;
} Placement;
