/* Builds just what the failures need, in a workspace that later replays reuse. */
#pragma once

#include "toolchain/tree.h"

/* The runners know what their tests need, and the doctor what the machine lacks. Both are above
 * this folder, so the replay hands them down. */
typedef struct {
    /* This fails if a tree that is configured shows that a test is not there. */
    bool (*check)(const Context *context, const BuildTree *tree, GError **error);

    /* This returns the targets that the tests need in a tree that is configured. */
    GStrv (*targets)(const Task *task, const BuildTree *tree);

    /* This warns of whatever may waste a first, long build. */
    void (*warn)(const Task *task);
} BuildNeeds;

typedef struct {
    BuildTree *tree;
    Observation *broken; /* set if the build failed before the tests could run */

    /* The Observations of the task's build failures, in the same order. */
    GPtrArray *observed;

    GStrv unbuilt;        /* A lit suite's own targets would have built these tools too. */
    GStrv command;        /* This builds the same again, if anything was built. */
    bool lacks_toolchain; /* The tree spared one, and so does not define what the tests run. */
} SourceBuild;

/* `tool` is the toolchain that the project is built with, or NULL. */
SourceBuild *build_from_source(const Context *context, const Sources *sources,
                               const Toolchain *tool, const BuildNeeds *needs, GError **error);

/* Leaves out the options that name a toolchain. If the tests' binaries turn out to need one, it
 * builds nothing, and returns NULL with no error. */
SourceBuild *build_without_toolchain(const Context *context, const Sources *sources,
                                     const BuildNeeds *needs, GError **error);

/* Takes over the tree, and passes NULL on. */
SourceBuild *source_build_new(BuildTree *tree);

/* Fills in `observed`, in a tree that is configured. */
bool source_build_replay_failures(const Context *context, SourceBuild *build, GError **error);

void source_build_free(SourceBuild *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceBuild, source_build_free)
