/* Compares the options of the user's own build tree with CI's. */
#pragma once

#include "toolchain/cmake_cache.h"
#include "toolchain/tree.h"

/* Sets the row of the options. Any that differ are a doubt too, since they may hide the failure. */
void users_options_compare(const Context *context, const BuildTree *tree, const Graph *graph,
                           const CmakeCache *cache);
