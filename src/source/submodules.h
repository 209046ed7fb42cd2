/* Fills in a tree's submodules. The tree that it returns holds their files as ordinary
 * directories, so checking out, comparing and caching need not know that there were any.
 *
 * A submodule's commit is taken from the user's clone if that has it, and otherwise only from the
 * configured server. One that cannot be had stays empty, since CI may not have used it either. */
#pragma once

#include "result/notes.h"
#include "source/repository.h"

typedef enum {
    SUBMODULES_AS_RECORDED,    /* Each is at the commit that the tree names. */
    SUBMODULES_AS_CHECKED_OUT, /* One that the clone has checked out is taken as it stands. */
} SubmoduleState;

/* Returns the id of the new tree, which is the same id if there are no submodules. If one stays
 * empty and *lack is NULL, that gets a sentence which says why. */
char *submodules_fill_in(Repository *repository, const char *tree, SubmoduleState state,
                         Notes *notes, char **lack, GError **error);
