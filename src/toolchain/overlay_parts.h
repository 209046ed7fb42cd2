/* Builds an overlay's parts in a tree that is configured, and makes a toolchain of them
 * and the base. The profile's table only proposes; the tree's own build.ninja decides whether the
 * parts hold the whole change. */
#pragma once

#include "result/result.h"
#include "toolchain/overlay_base.h"
#include "toolchain/tree.h"

/* Makes the toolchain in the directory, and adds what it rebuilt to the overlay. If only a whole
 * build will do, it sets *refusal instead. A build that breaks is ERROR_UNANSWERED. */
bool overlay_parts_make(const Context *context, const BuildTree *tree, const OverlayBase *base,
                        const char *directory, Overlay *overlay, char **refusal, GError **error);
