/* This module lays the user's changes over a tree. Each function returns the id of the new tree,
 * which is written into our own repository, so the user's clone and its index stay as they are. */
#pragma once

#include "source/repository.h"

/* Adds the clone's uncommitted changes, and the untracked files that git does not ignore. */
char *edit_with_working_tree(Repository *repository, const char *tree, GError **error);

/* Applies the patch in a file. The commit is named in the error if it does not apply. */
char *edit_with_patch(Repository *repository, const char *tree, const char *path,
                      const char *commit, GError **error);
