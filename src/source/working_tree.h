/* Serves --working-tree. The clone's own git decides what has changed, on a copy of its
 * index, so line endings, file modes, filters and a sparse checkout mean what `git diff` means. */
#pragma once

#include "result/notes.h"
#include "source/repository.h"

/* Returns the id of a tree with the clone's uncommitted changes, and with the untracked files that
 * git does not ignore. The new objects go into the repository. A note names each edited file that
 * is left out because git was told not to look at it. Without notes, those edits are taken too, as
 * a build in the clone takes them. */
char *working_tree_record(Repository *repository, const Clone *clone, Notes *notes, GError **error);
