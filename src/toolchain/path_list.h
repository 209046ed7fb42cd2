/* A path list is a file beside a tree that names some of the paths in it, one on each line. */
#pragma once

#include "base/error.h"

/* Returns the set of its paths in the tree, which is empty if there is no such list. */
GHashTable *path_list_read(const char *root, const char *suffix);
GStrv path_list_read_in_order(const char *root, const char *suffix);
bool path_list_exists(const char *root, const char *suffix);

/* With NULL for the paths, it removes the list. */
bool path_list_write(const char *root, const char *suffix, char *const *paths, GError **error);

/* Returns a set that takes over the paths. */
GHashTable *path_set_new(GStrv paths);
