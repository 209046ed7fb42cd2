/* CMake downloads a dependency in a step of a build, even while it configures. When that step
 * fails, nothing was being compiled. */
#pragma once

#include "failure/failure.h"

/* If the failed target is such a step, this says from the output whether the network or the
 * project is at fault, and returns true. */
bool download_explain(Failure *failure, const char *output);
