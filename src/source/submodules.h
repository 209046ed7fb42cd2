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

/* A .gitmodules file may come from a stranger, and is read before the user has consented to
 * anything. These two see to it that it can choose no host, protocol, program or place. */

/* Returns the OWNER/NAME that a submodule's URL means on the server, or NULL if it leads anywhere
 * else. A relative URL starts from the parent's OWNER/NAME, which may be NULL. */
char *gitmodules_repository(const char *url, const char *parent, const char *server);

/* Tells whether a submodule's name or path stays inside the directory that it is joined to. */
bool gitmodules_stays_inside(const char *path);
