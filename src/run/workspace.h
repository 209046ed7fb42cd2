/* A directory in the cache with a checkout and what is built from it. Runs that want the same
 * state share it; one that wants another waits, and changes it alone. */
#pragma once

#include "run/run.h"

typedef struct {
    char *directory, *sources;
    char *state; /* what it must hold */
    Lock *lock;  /* the run's, which holds it to the end */
    bool shared; /* another run has it in that state, so nothing may be changed */
    bool same_tree;
} Workspace;

/* identity tells apart workspaces of one kind. Without `contents`, it is never shared. */
Workspace *workspace_open(Run *run, const char *kind, const Tree *tree, const char *identity,
                          const char *contents, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

/* Makes its sources those of the tree: the whole, or only some directories. */
bool workspace_check_out(Run *run, Workspace *workspace, const Tree *tree, char *const *directories,
                         GError **error);

/* The files of its whole checkout that the tree lacks. */
GStrv workspace_files_not_in(const Workspace *workspace, const Tree *tree);

/* Declares it complete, and lets others in. */
bool workspace_publish(const Run *run, Workspace *workspace, GError **error);

/* Marks record finished work. Writing NULL removes one. */
bool mark_is(const char *directory, const char *name, const char *value);
bool mark_write(const char *directory, const char *name, const char *value, GError **error);
