/* Settles which trees are tested: CI's commit, or another one with the user's changes.
 * It fetches what the cache lacks, but checks nothing out. */
#pragma once

#include "exec/context.h"
#include "source/repository.h"

/* A tree is one state of a repository's files. */
typedef struct {
    char *name;             /* OWNER/NAME, or NULL for a clone of unknown origin */
    char *revision;         /* This names its commit as the user or the recipe did. */
    char *id;               /* git's id of the tree, with any changes made */
    Repository *repository; /* NULL in a dry run */
    bool edited;            /* The user's patch or working tree is part of it. */
} Tree;

typedef struct {
    Tree source;
    Tree tests; /* A standalone suite comes from this tree, which may be the same. */
    char *commit;
    char *ci_tree;        /* the id of the tree that CI tested, if that is known */
    char *unchanged_tree; /* the same, or for a recipe without a commit the tree under the edits */
    char *merged_into; /* A pull request's working tree was merged into this commit, as CI's was. */
    bool earlier;      /* The commit is older than CI's. */
    bool changed;      /* The source is not the tree that CI tested, */
    bool changed_non_test; /* and it differs in more than its tests. */
    GStrv changed_paths;   /* These differ from CI's tree. It is NULL if that tree is unknown. */
    char *lack; /* This says which submodule is missing. Only a certain match counts then. */
} Sources;

Sources *sources_resolve(const Context *context, GError **error);

/* The same, outside a replay. */
Sources *sources_of(const Recipe *recipe, const Overrides *overrides, GError **error);
void sources_free(Sources *sources);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sources, sources_free)

/* Returns the paths in which the source differs from another tree. */
GStrv sources_paths_differing(const Sources *sources, const char *tree, GError **error);

/* Fails unless the user's clone still holds the source, as far as a build there reads it. */
bool sources_require_in_clone(const Context *context, const Sources *sources, GError **error);
