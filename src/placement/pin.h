/* Pinning hides every device but the chosen one from the tests, so that they cannot take another.
 * The lists here hold LocalDevices. Not for a dry run. */
#pragma once

#include "placement/lister.h"

/* Adds to the variables what leaves the chosen device alone. */
bool pin_device(const Lister *lister, const GPtrArray *devices, const LocalDevice *chosen,
                GStrv *variables, GError **error);

/* Counts the devices that BACKEND:TYPE selects along with this one, itself included. */
guint pin_count_peers(const GPtrArray *devices, const Device *device);
