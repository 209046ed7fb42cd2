/* Arguments, variables and lit parameters that tell a test which device to use, such as
 * --platform=NAME. CI's tell of its device, and a replay gives them anew for its own. */
#pragma once

#include "device/device.h"

/* Each list holds NAME=VALUE words, or options whose value is the next word. */

/* Fills the unknown facts of CI's device from what its test was told. */
void device_settings_read(char *const *settings, Device *ci);

/* A copy of the settings, where those that named CI's device name the local one. */
GStrv device_settings_derive(char *const *settings, const Device *ci, const Device *local);
