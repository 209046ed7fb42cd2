/* A repository is our own bare copy of a project, in the cache. The git program fetches into it and
 * checks out of it, and libgit2 reads its commits. A user's clone only lends its objects. */
#pragma once

#include "source/clone.h"

typedef struct Repository Repository;

/* The name is OWNER/NAME, and the clone is a directory. Either may be NULL, but not both. */
Repository *repository_open(const char *name, const char *clone, GError **error);

/* Returns the same repository for one more owner, who frees it too. */
Repository *repository_share(Repository *repository);
void repository_free(Repository *repository);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Repository, repository_free)

/* Returns the URL of OWNER/NAME on the configured server. */
char *repository_url(const char *name);

/* These lend what they return. The first two are NULL if repository_open was not given them. */
const char *repository_name(const Repository *repository);
const Clone *repository_clone(const Repository *repository);
const char *repository_objects(const Repository *repository);

/* The path of a new index, whose file goes when the path is freed. */
typedef char ScratchIndex;
ScratchIndex *repository_scratch_index(const Repository *repository);
void scratch_index_free(ScratchIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScratchIndex, scratch_index_free)

/* Makes another clone's objects readable too, for as long as the repository is open. */
bool repository_borrow(Repository *repository, const Clone *lender, GError **error);

/* These run git in the repository: for its effect, for its text, or for the entries of its -z. */
bool repository_run(Repository *repository, const GitCall *call, GError **error);
char *repository_git(Repository *repository, const GitCall *call, GError **error);
char *repository_read_output(Repository *repository, const GitCall *call,
                             GError **error); /* untrimmed */
GStrv repository_list(Repository *repository, const GitCall *call, GError **error);

/* Fetches a commit, branch or tag with `depth` generations, and returns its commit. The files'
 * contents come later, as they are needed. */
char *repository_fetch(Repository *repository, const char *what, int depth, GError **error);

/* Fetches one commit of another OWNER/NAME on the server, with all its files. */
bool repository_fetch_foreign(Repository *repository, const char *name, const char *commit,
                              GError **error);

/* Returns the text of a commit, or NULL if it is not here. The start of its id is enough, and *id
 * gets the whole unless that is NULL. */
char *repository_read_commit(Repository *repository, const char *prefix, char **id);

/* Sets *has. This can fail, since a tree that a treeless clone lacks has to be fetched. */
bool repository_has_path(Repository *repository, const char *tree, const char *path, bool *has,
                         GError **error);

/* Returns the text of a file in a tree, and fetches it if need be. */
char *repository_read_file(Repository *repository, const char *tree, const char *path,
                           GError **error);
