/* This stage settles where a batch's tests run and what they see there. It chooses the device,
 * hides the others, and holds the device for as long as the placement lives. */
#pragma once

#include "build/build.h"
#include "place/checks.h"
#include "place/driver.h"

typedef struct {
    Device device; /* It has no backend if the tests need no device, or pick their own. */
    GStrv devices; /* These are the selectors of all the devices that could have run the tests. */

    GStrv environment; /* The runner starts in this. */
    GStrv variables;   /* These must reach the tests themselves, whatever the runner hides. */
    char *caches;      /* The drivers keep compiled kernels in this directory. */
    Checks checks;

    char *doubt; /* If this is set, it says why no pass here counts. */
    Lock *device_lock;
} Placement;

/* Under `survey`, only `devices` is filled in. */
Placement *placement_choose(const Context *context, const Build *build, const Driver *driver,
                            const Batch *batch, GError **error);
void placement_free(Placement *placement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Placement, placement_free)
