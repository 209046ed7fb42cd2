/* Makes a new tree out of an old one, and returns its id. The new tree is written into
 * our own repository, so the user's clone stays as it is. */
#pragma once

#include "source/repository.h"

/* Applies the patch in a file, at the top or in one of the `mirrored` directories. The commit is
 * named in the error if it does not apply. */
char *edit_with_patch(Repository *repository, const char *tree, const char *path,
                      char *const *mirrored, const char *commit, GError **error);

/* Applies the difference in one file between two other trees. It returns NULL if that does not
 * apply. `context` is git's option for how few lines around a change must fit, or NULL for all. */
char *edit_with_difference(Repository *repository, const char *tree, const char *from,
                           const char *to, const char *path, const char *context);

/* Gives a file this text. */
char *edit_with_file(Repository *repository, const char *tree, const char *path, const char *text,
                     GError **error);

/* Makes these files as they are in another tree, which may lack them. */
char *edit_with_files_of(Repository *repository, const char *tree, const char *other,
                         char *const *paths, GError **error);

/* Returns the option -p that the patch in a file needs. It is a constant. */
const char *edit_patch_level(const char *path);

/* Puts in files, each as `git ls-tree` lists it, in place of whatever is in their way. */
char *edit_with_entries(Repository *repository, const char *tree, char *const *entries,
                        GError **error);
