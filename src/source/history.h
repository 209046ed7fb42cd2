/* Commits and their ancestry. What the cache lacks is fetched on demand. */
#pragma once

#include "base/schema.h"
#include "source/repository.h"

typedef struct {
    char *id, *tree;
    char *parent; /* the first; NULL at the root */
    char *subject;
    gint64 time;
} Commit;
SCHEMA_DECLARE(Commit, commit)

/* Takes a SHA or its start, a branch or a tag, then any `^` and `~N`. ERROR_NOT_FOUND if unknown.
 */
Commit *history_resolve(Repository *repository, const char *revision, GError **error);

/* Returns the name that a revision such as X~2^ starts with, and how many generations it goes back.
 */
char *history_split_revision(const char *revision, gint64 *back);

/* The first-parent line from good to bad, with both ends. */
GPtrArray *history_line(Repository *repository, const Commit *good, const Commit *bad,
                        GError **error);

/* The tree that merging two commits gives. */
char *history_merge(Repository *repository, const char *base, const char *head, GError **error);
