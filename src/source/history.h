/* This module finds commits and their ancestors. What the cache lacks is fetched on demand. */
#pragma once

#include "base/schema.h"
#include "source/repository.h"

typedef struct {
    char *id, *tree;
    char *parent; /* This is the first parent, or NULL for a root. */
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
