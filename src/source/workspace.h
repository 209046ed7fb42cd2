/* A workspace is a directory in the cache with a checkout and what is built from it. Replays that
 * want it in the same state share it. One that wants another state waits, and changes it alone. */
#pragma once

#include "source/sources.h"

typedef struct {
    char *directory;
    char *sources;  /* The checkout is in this directory. */
    char *state;    /* This says what it must hold, and is NULL if it is never shared. */
    Lock *lock;     /* It is held until the workspace is freed. */
    bool shared;    /* Another replay has it in that state, so nothing in it may be changed. */
    bool was_ready; /* The last replay left it in that state, but for what its tests wrote. */
} Workspace;

/* The identity tells workspaces of one kind apart. The contents say what will be made from the
 * tree, and are NULL for a workspace that must not be shared. */
Workspace *workspace_open(Executor *exec, const char *kind, const Tree *tree, const char *identity,
                          const char *contents, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Declares it complete, and lets other replays in. */
bool workspace_publish(Executor *exec, const Workspace *workspace, GError **error);
