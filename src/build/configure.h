/* This module runs the configure command in a build tree, so that a tree that was configured for
 * another commit comes out as a fresh one would. */
#pragma once

#include "build/tree.h"

/* Returns what the step showed; it has passed, too, if the tree was configured like this already.
 */
Observation *configure_tree(const Context *context, const BuildTree *tree, const Tree *source,
                            char *const *command, GError **error);
