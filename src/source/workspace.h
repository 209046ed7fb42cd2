/* A workspace is a directory in the cache with a checkout and what is built from it. Replays that
 * want it in the same state, and run their tests elsewhere, share it. Any other has it alone,
 * and takes a second copy rather than wait for another's tests. */
#pragma once

#include "base/error.h"
#include "source/sources.h"

/* A mark is a small file that records finished work in a directory. It is removed before the work
 * is changed and written after, so that work which was cut short is never trusted. */
bool mark_is(const char *directory, const char *name, const char *value);
bool mark_write(const char *directory, const char *name, const char *value, GError **error);
bool mark_remove(const char *directory, const char *name, GError **error);

typedef struct {
    char *directory;
    char *sources;     /* the checkout */
    const Tree *tree;  /* what belongs there; borrowed */
    GStrv directories; /* the parts of the tree that are checked out; NULL for all of it */
    char *state;       /* what it must hold; NULL if that cannot be said */
    Lock *lock;        /* held until the workspace is freed; NULL in a dry run */
    double taken_at;   /* a time of clock_seconds() */
    bool alone;        /* The tests or the user work in it, so no other replay may come in. */
    bool shared;       /* Another replay has it in that state, so nothing in it may be rebuilt. */
    bool was_ready;    /* The last replay left it in that state, but for what its tests wrote. */
} Workspace;

/* The identity tells workspaces of one kind apart. The contents say what will be made from the
 * tree, and are NULL for a workspace that must not be shared. */
Workspace *workspace_open(const Context *context, const char *kind, const Tree *tree,
                          const char *identity, const char *contents, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Declares it complete, and lets in the replays that may share it. */
bool workspace_publish(const Workspace *workspace, GError **error);
