/* Our own bare copy of a repository. The git program fetches into it and checks out of it;
 * libgit2 reads its history. A user's clone only lends its objects. */
#pragma once

#include "base/error.h"

typedef struct Repository Repository;

/* name (OWNER/NAME) and clone may each be NULL, but not both. */
Repository *repository_open(const char *name, const char *clone, GError **error);
void repository_free(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_free)

char *repository_url(const char *name);

typedef struct {
    char *const *arguments;
    const char *index, *work_tree;
    const char *input;
    gsize input_length;
} GitCall;

/* Runs git in our repository, for its effect alone. */
bool repository_run(Repository *repository, const GitCall *call, GError **error);

/* Both return git's output. The second reads the user's clone, whose output may hold NULs. */
char *repository_git(Repository *repository, const GitCall *call, GError **error);
GString *repository_ask_clone(const Repository *repository, char *const *arguments, GError **error);

/* Fetches a commit, branch or tag with `depth` generations, and returns its commit. */
char *repository_fetch(Repository *repository, const char *what, int depth, GError **error);

/* The text of a commit, given whole or as a prefix of its id; NULL when it is not here. */
char *repository_read_commit(Repository *repository, const char *prefix, char **id);
bool repository_has_path(Repository *repository, const char *tree, const char *path);
bool repository_has_clone(const Repository *repository);
const char *repository_name(const Repository *repository);
