/* Sees to what intel/llvm's build needs from the machine, before CMake runs. Without
 * it, a lack would show late: an unfit zstd does so only when libsycl is linked, after hours. */
#pragma once

#include "toolchain/tree.h"

/* The programs that build Unified Runtime's static hwloc, and how to get them. */
extern char *const hwloc_tools[];
#define HWLOC_REMEDY "apt install autoconf automake libtool make"

/* Adds the options that supply each need or do without it, or fails with what to install. */
bool intel_llvm_meet_needs(const Context *context, const BuildTree *tree, char *const *options,
                           GStrv *supplied, GError **error);
