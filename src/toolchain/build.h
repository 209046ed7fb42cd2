/* Provides what the tests run against: a toolchain that is ready, a source build, or a
 * project built with a ready toolchain. It also checks out the tests of a standalone suite. */
#pragma once

#include "steps/steps.h"
#include "toolchain/from_source.h"

typedef struct {
    Toolchain *toolchain;     /* NULL for a project that neither is nor uses one */
    bool prebuilt;            /* The code under test was not built here. */
    bool toolchain_on_path;   /* The tests run on the toolchain's runtime. */
    SourceBuild *from_source; /* NULL if it is prebuilt */
    const BuildTree *tree;    /* that build's tree, or NULL */
    Steps *steps;             /* With CI's own steps, there is none of those. */

    char *state;                /* This changes whenever the toolchain's contents may have. */
    char *tests_directory;      /* The standalone suites and lit are checked out here. */
    char *tests_tree;           /* the id of the tree that they come from */
    Workspace *tests_workspace; /* This holds them, if they are not part of the source build. */
    GStrv environment;          /* The tests start from this. */
} Build;

Build *build_provide(const Context *context, const Sources *sources, const BuildNeeds *needs,
                     GError **error);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Returns how the build failed before the tests could run, or NULL if it did not. */
const Observation *build_break(const Build *build);

/* Undoes what was changed in the standalone tests and the cached toolchain while the replay waited
 * for its device. The tests run under *turn, which stays NULL for a script. */
bool build_begin_tests(const Context *context, const Build *build, Lock **turn, GError **error);

/* These go around a shell. The second saves the user's edits as patches, which no replay undoes. */
bool build_begin_edits(const Build *build, GError **error);
bool build_save_edits(const Build *build, GError **error);
