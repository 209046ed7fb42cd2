/* Serves --build. It runs ninja in a tree that the user configured, as they would by hand. It
 * checks nothing out, gives CMake no option, and keeps its own records in the cache. */
#pragma once

#include "toolchain/from_source.h"

/* Sees that --build names a tree that can serve, and makes the working tree of its clone the
 * source. Without --build it does nothing. */
bool users_tree_adopt(Overrides *overrides, GError **error);

/* `tool` is the toolchain that the user says the project is built with, or NULL. */
SourceBuild *users_tree_build(const Context *context, const Sources *sources, const Toolchain *tool,
                              const BuildNeeds *needs, GError **error);
