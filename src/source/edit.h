/* This module makes a new tree out of an old one, and returns its id. The new tree is written into
 * our own repository, so the user's clone stays as it is. */
#pragma once

#include "source/repository.h"

/* Applies the patch in a file. The commit is named in the error if it does not apply. */
char *edit_with_patch(Repository *repository, const char *tree, const char *path,
                      const char *commit, GError **error);

/* Returns the option -p that the patch in a file needs. It is a constant. */
const char *edit_patch_level(const char *path);

/* Puts in files, each as `git ls-tree` lists it, in place of whatever is in their way. */
char *edit_with_entries(Repository *repository, const char *tree, char *const *entries,
                        GError **error);
