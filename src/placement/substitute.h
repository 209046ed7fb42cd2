/* Fits a recipe's settings to one replay. It puts the local directories in the place of
 * {source} and {build}, and the chosen device in the place of CI's. */
#pragma once

#include "toolchain/build.h"

/* Returns the variables with their directories filled in. A search path such as PATH is put before
 * the one in *environment instead. */
GStrv substitute_variables(const Build *build, char *const *variables, GStrv *environment);

/* Returns arguments, variables or lit parameters as they are given to tests on that device, which
 * has no backend if none was chosen. */
GStrv substitute_settings(const Task *task, const Build *build, const Device *device,
                          char *const *settings);
