/* Keeps a warm replay from walking a large tree. After some tests have run for the first time, one
 * survey of the whole tree finds the directories that they write in. From then on only those are
 * swept, with the top of the tree and the tests' own directories. A small tree is watched whole.
 * The tree must have been marked by leftovers_mark. */
#pragma once

#include "base/error.h"

/* Adds to the watched directories those in which anything changed since the mark, and `also`. */
bool watch_survey(const char *root, char *const *also, GError **error);

bool watch_forget(const char *root, GError **error);

/* Removes what is new in the watched directories. It returns false when that is not enough: the
 * tree was never surveyed, or a marked file was changed or removed. */
bool watch_sweep(const char *root);
