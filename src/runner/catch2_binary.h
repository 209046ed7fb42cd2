/* Provides the Catch2 binary that holds a test: from the build tree, from CI's
 * artifact, or by building it in a standalone suite such as SYCL-CTS. */
#pragma once

#include "runner/bench.h"
#include "toolchain/download.h"

/* It keeps what it has fetched or configured for as long as it lives. */
typedef struct {
    const Bench *bench;
    Download from_ci;
    bool asked_ci;
    char *directory; /* A standalone suite is configured here. */
    Lock *lock;
} Catch2Binaries;

void catch2_binaries_clear(Catch2Binaries *binaries);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Catch2Binaries, catch2_binaries_clear)

/* Sets either *path, or *instead to what became of the test without its being run. That is always
 * so for a test that is itself a step of the suite's build. */
bool catch2_binaries_provide(Catch2Binaries *binaries, const Test *test, char **path,
                             Observation **instead, GError **error);
