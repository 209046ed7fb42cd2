/* Finds commits and their ancestors. What the cache lacks is fetched on demand. */
#pragma once

#include "base/schema.h"
#include "source/repository.h"

typedef struct {
    char *id, *tree;
    char *parent; /* the first parent, or NULL for a root */
    char *subject;
    gint64 time;
} Commit;
SCHEMA_DECLARE(Commit, commit)

/* A revision is a SHA or its start, a branch or a tag, followed by any `^` and `~N`. One that does
 * not exist is ERROR_NOT_FOUND. */
Commit *history_resolve(Repository *repository, const char *revision, GError **error);

/* Returns the name that a revision such as X~2^ starts with, and sets how far back it goes. */
char *history_split_revision(const char *revision, gint64 *back);

/* Returns the Commits of the first-parent line from good to bad, with both ends. */
GPtrArray *history_line(Repository *repository, const Commit *good, const Commit *bad,
                        GError **error);

/* Returns the tree that merging two commits gives. */
char *history_merge(Repository *repository, const char *base, const char *head, GError **error);

/* Returns the tree that merging `head` into a pull request's base gives, with its `edited` tree
 * unless that is NULL. `parents` are those of CI's merge. A commit of the base's own history stays
 * as it is. */
char *history_merge_into_base(Repository *repository, char *const *parents, const char *head,
                              const char *edited, GError **error);

bool history_is_earlier(Repository *repository, const Commit *commit, const char *other);

/* Returns the indexes, as guints, of the later Commits of a line that may undo the given one: they
 * say so, or change one of its files so that its edit would apply again. The last one is left out.
 */
GArray *history_reverts(Repository *repository, const GPtrArray *line, const char *id);
