/* What the files say of a failure: whether it is on the same line as CI's, whether it needed a file
 * from elsewhere, and whether the change turned the test's outcome round. */
#pragma once

#include "match/compare.h"
#include "toolchain/build.h"

/* Two checks in one file can read alike, and then only their lines tell them apart. This module
 * decides that from the file's text, in CI's version and in the one that ran here. */
typedef struct {
    const Failure *failure; /* Its place gives the line. */
    const char *text;       /* the whole file, in the version that it ran */
} FailureInFile;

/* `output` is all that the local run printed, since several of its checks may have failed. */
LineMatch same_line(FailureInFile ci, FailureInFile here, const char *output);

typedef struct {
    const Sources *sources;
    const Build *build;
    bool foreign_libraries; /* The toolchain was built from neither CI's tree nor ours. */
} Provenance;

/* Returns the longest end of a path that is a file of the tree, or NULL. It points into the path.
 */
const char *failing_line_path_in_tree(const Tree *tree, const char *path);

/* The observation must be of a failure, and know whether it is of CI's tree. */
LineMatch failing_line_compare(const Provenance *provenance, const Failure *ci,
                               const Observation *seen);

/* Whether an absolute path is of no file here, and is outside all that cirepro checks out, builds
 * and unpacks. */
bool failing_line_lacks_foreign_file(const Provenance *provenance, const char *path);

/* Whether the change gave a ctest test the WILL_FAIL that it failed by here, or took one away. */
bool failing_line_toggles_will_fail(const Provenance *provenance, const Failure *here);
