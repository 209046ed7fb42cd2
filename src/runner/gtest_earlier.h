/* A log seldom names the cases that ran before a failed one in its process, but the binary can.
 * This module lists them, for `provoke`. */
#pragma once

#include "runner/bench.h"

/* Keeps the list among the replay's files, if the replay was asked for it. `filter` selects the
 * failed case. */
bool gtest_earlier_write(const Bench *bench, const Test *test, const char *binary,
                         const char *filter, GError **error);

/* Returns the list from the directory of a replay's result, or NULL if it has none. */
GStrv gtest_earlier_read(const char *directory);
