/* Which devices a batch's tests can see, and how to hide all but one. Lists hold LocalDevices. */
#pragma once

#include "run/step.h"

bool pin_uses_sycl_ls(const Run *run, const Batch *batch);

/* The devices that the tests would see with these variables too. */
GPtrArray *pin_list_devices(Run *run, const Batch *batch, char *const *more, GError **error);

/* Those that BACKEND:TYPE selects along with the device; with `unlike`, only those that differ. */
guint pin_count_peers(const GPtrArray *devices, const Device *device, bool unlike);

/* Adds to the batch's variables what leaves the chosen device alone. */
bool pin_device(Run *run, Batch *batch, const GPtrArray *devices, const LocalDevice *chosen,
                GError **error);
