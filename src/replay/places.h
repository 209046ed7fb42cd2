/* Finds the source file in which a test failed, in CI's version and in ours, and says whether the
 * two failures are on the same line of it. */
#pragma once

#include "build/build.h"
#include "log/likeness.h"

typedef struct {
    const Sources *sources;
    const Build *build;
    bool foreign_libraries; /* The toolchain was built from neither CI's tree nor ours. */
} Provenance;

/* Returns the longest end of a path that is a file of the tree, or NULL. It points into the path.
 */
const char *places_path_in_tree(const Tree *tree, const char *path);

/* The observation must be of a failure, and know whether it is of CI's tree. */
LineMatch places_compare(const Provenance *provenance, const Failure *ci, const Observation *seen);
