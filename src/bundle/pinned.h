/* A googletest binary needs its project's whole build. Its bundle therefore names a commit that the
 * server has, and says how to build that as the replay did. */
#pragma once

#include "runner/bench.h"

#define PATCH_FILE "change.patch"

typedef struct {
    char *url, *commit;
    char *patch; /* It turns that commit into what was tested, and is NULL if they are the same. */

    /* These have this machine's paths. */
    const BuildTree *tree; /* borrowed */
    GStrv configure, build;
    GStrv variables; /* of both commands */
    GStrv options;   /* The recipe or the user asked for these words of the first. */
} PinnedBuild;

/* `commit` is the one that the bench's tree was made from. */
PinnedBuild *pinned_build_describe(const Bench *bench, const char *commit, GError **error);

void pinned_build_free(PinnedBuild *pinned);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PinnedBuild, pinned_build_free)
