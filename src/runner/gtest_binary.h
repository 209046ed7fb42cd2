/* Finds the googletest binary that holds a case, in a build tree. */
#pragma once

#include "runner/bench.h"

typedef struct {
    char *path;        /* NULL if no binary has the case */
    const char *doubt; /* If this is set, it says why the binary may not be the one that CI ran. */
} GtestBinary;

void gtest_binary_clear(GtestBinary *binary);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GtestBinary, gtest_binary_clear)

/* `name` is the file name of CI's binary, or NULL. `filter` selects the case. */
GtestBinary gtest_binary_find(const Bench *bench, const char *name, const char *filter);
