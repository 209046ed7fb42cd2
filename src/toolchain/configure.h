/* Runs the configure command in a build tree, so that a tree that was configured for
 * another commit comes out as a fresh one would. */
#pragma once

#include "toolchain/tree.h"

/* Returns what the step showed, and notes how the options differ from CI's. It has passed, too, if
 * the tree was configured like this already. */
Observation *configure_tree(const Context *context, const BuildTree *tree, GError **error);

/* Notes the same for a tree that is built already, and so is not configured again. */
bool configure_note_differences(const Context *context, const BuildTree *tree, GError **error);
