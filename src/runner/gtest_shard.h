/* lit runs a googletest binary in shards. When it kills one that hangs, the log may name only the
 * shard. This module runs shards again to find the case. */
#pragma once

#include "runner/bench.h"

/* Tells whether the test is a shard that hung. */
bool gtest_shard_hung(const Bench *bench, const Test *test);

bool gtest_shard_run(const Bench *bench, const Test *test, const char *binary,
                     const Repeats *repeats, const Observer *observer, GError **error);
