/* The targets that ninja or make failed to build. */
#pragma once

#include <stdbool.h>

/* Whether the name says that building the target runs tests, as check-all does. It may have a
 * directory. */
bool target_runs_tests(const char *target);
