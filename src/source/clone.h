/* A clone is the user's own repository, given with --source. It answers questions and lends its
 * objects, and cirepro never changes it. */
#pragma once

#include "source/git.h"

typedef struct {
    char *directory;
    char *objects;  /* the absolute path of its objects */
    char *promisor; /* A partial clone gets what it lacks from this URL. Others have NULL. */
} Clone;

Clone *clone_open(const char *directory, GError **error);
void clone_free(Clone *clone);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clone, clone_free)

/* Runs git in the clone, with the user's configuration. A failure is ERROR_USAGE. */
GString *clone_ask(const Clone *clone, char *const *arguments, GError **error);

/* Runs a command that writes. It writes only to the call's index and to this directory of objects.
 */
GString *clone_write_elsewhere(const Clone *clone, const char *objects, const GitCall *call,
                               GError **error);

/* Returns the top of its working tree. A bare clone has none, which is an error. */
char *clone_top(const Clone *clone, GError **error);
