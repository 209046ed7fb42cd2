/* Chooses the prebuilt toolchain that an overlay goes over, and the parts to rebuild.
 */
#pragma once

#include "toolchain/origin.h"

typedef struct {
    Toolchain *toolchain;
    char *name, *commit;
    bool has_cis_options; /* It is CI's artifact, so a part that did not change can stay. */
    bool other_compiler;  /* Its compiler may be of other sources than the tree's. */
    bool is_substitute;   /* Neither CI nor the user chose it. */
    GStrv changed;        /* These paths differ between it and the tree, as far as is known. */
    GStrv edited;         /* These differ from CI's tree, if the user has edited that. */
    OverlayNeed *need;

    char *refusal; /* When this is set, it says why no overlay can serve. */
} OverlayBase;

/* A refusal is no error: a whole build can still answer. */
OverlayBase *overlay_base_choose(const Context *context, const Sources *sources, GError **error);
void overlay_base_free(OverlayBase *base);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OverlayBase, overlay_base_free)
