/* This module puts a tree's files into a workspace. git rewrites only the files that differ, so a
 * build of a nearby commit is incremental. */
#pragma once

#include "source/workspace.h"

/* Checks out these directories of the tree, or all of it if they are NULL. */
bool checkout_tree(const Context *context, const Workspace *workspace, const Tree *tree,
                   char *const *directories, GError **error);

/* Returns the files of a whole checkout that the tree lacks. It is for use in a chore. */
GStrv checkout_files_not_in(const Workspace *workspace, const Tree *tree);
