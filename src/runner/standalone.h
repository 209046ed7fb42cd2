/* Configures a standalone suite: a small CMake project of tests, which needs only a
 * toolchain. */
#pragma once

#include "runner/bench.h"

/* There is one directory for each toolchain and device, so that devices can run side by side. */
char *standalone_directory(const Bench *bench);

/* Configures the suite in the directory, whose lock the caller holds, unless that was done with the
 * same tests, toolchain and options. If CMake fails, *failed is its output. */
bool standalone_configure(const Bench *bench, const char *directory, char *const *options,
                          StepOutput **failed, GError **error);
