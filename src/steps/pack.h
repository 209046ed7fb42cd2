/* A step's checkout is made where the steps run, from a pack that holds one commit. So the steps
 * get a .git of their own, and see nothing else of the cache or of the user's clone. */
#pragma once

#include "source/sources.h"

/* Writes the pack, and returns the script that fills the current directory from it. `commit` is
 * kept if the tree is its own; any other tree gets a new commit. */
char *pack_checkout(const Tree *tree, const char *commit, const char *path, GError **error);
