/* A step's checkout is made where the steps run, from a pack that holds one tree. So the steps
 * get a .git of their own, and see nothing else of the cache or of the user's clone. */
#pragma once

#include "source/sources.h"

/* Writes the pack, and returns the script that fills the current directory from it. `commit` is
 * kept if the tree is its own; any other tree gets a new commit. The history is the earlier
 * commits and their tags, without their files, and comes only from the user's clone. */
char *pack_checkout(const Tree *tree, const char *commit, bool with_history, const char *path,
                    GError **error);
