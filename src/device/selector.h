/* Reads device selectors, and chooses among local devices. Its lists hold
 * LocalDevices. */
#pragma once

#include "device/device.h"

/* Reads what CI's ONEAPI_DEVICE_SELECTOR, SYCL_DEVICE_FILTER or sycl_devices says of its first
 * device. *index, which may be NULL, gets the device's number or -1. */
void selector_read(const char *text, Device *device, gint64 *index);

/* Checks a selector that the user typed: BACKEND:TYPE, BACKEND:NUMBER, BACKEND:arch-NAME,
 * BACKEND:* or [BACKEND:]PART-OF-NAME. */
bool selector_check(const char *text, GError **error);
bool selector_accepts(const char *text, const LocalDevice *local);

/* Returns the device closest to the wanted one by backend, type, architecture, name and driver,
 * among those that the selector (which may be NULL) accepts. */
LocalDevice *selector_choose(const GPtrArray *devices, const Device *wanted, const char *selector);

/* Gives each device the plainest selector that names it alone. */
void selector_label(GPtrArray *devices);
