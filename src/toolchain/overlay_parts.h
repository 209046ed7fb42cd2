/* Builds an overlay's parts in a tree that is configured, and makes a toolchain of them and the
 * base. */
#pragma once

#include "result/result.h"
#include "toolchain/overlay_base.h"
#include "toolchain/tree.h"

/* Makes the toolchain in the directory, and adds what it rebuilt to the overlay. If only a whole
 * build will do, it sets the base's refusal instead. A build that breaks is ERROR_UNANSWERED. */
bool overlay_parts_make(const Context *context, const BuildTree *tree, OverlayBase *base,
                        const char *directory, Overlay *overlay, GError **error);

/* Adds each file of the base that the directory lacks, unless its path within the base matches one
 * of the globs. Files are hard links where they can be: a compiler finds its headers and libraries
 * from its own real path, so a symbolic link would lead it back to the base's. The rebuilt
 * files must come first, so that nothing is ever written through a link into the base. */
bool overlay_link_base(const char *directory, const char *base, char *const *left_out,
                       GError **error);

/* The name of a rebuilt library, such as libsycl.so.9, of which the base has only another major
 * version. NULL means that they all fit. */
char *overlay_find_other_version(const char *directory, const char *base);
