/* Projects read files without telling ninja, as when a POST_BUILD step copies test data. In a
 * reused tree, what came of those files would be another commit's. */
#pragma once

#include "toolchain/graph.h"

/* Removes the outputs of each command that names a source file or directory which changed after
 * it ran. */
bool undeclared_expire_outputs(const char *build, const char *sources, GError **error);

/* Only finds such outputs, among those that the targets need, and as far as these files make them
 * so. All paths are absolute. */
GStrv undeclared_stale_outputs(const Graph *graph, char *const *targets, const char *build,
                               const char *sources, char *const *edited);

/* Removes the tree's copies of these source files, which are about to go. */
bool undeclared_remove_copies(const char *build, char *const *files, GError **error);
