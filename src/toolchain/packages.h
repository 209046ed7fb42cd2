/* Compares the packages that CMake found here with those that it found in CI. */
#pragma once

#include "exec/context.h"

/* `here` is the Log.found of what this machine printed. Each that differs gets a row and a doubt.
 */
void packages_compare(const Context *context, char *const *here);
