/* Reads the CMakeCache.txt of a build tree. CMake cannot be asked without writing in the tree, but
 * for `cmake -N -LA`, which leaves out the internal entries and those that it never declared. */
#pragma once

#include "base/error.h"

typedef struct {
    GStrv all;        /* These are maps: of every entry, */
    GStrv settings;   /* of those that a user may set, */
    GStrv undeclared; /* and of those among them that only the command line has named. */
} CmakeCache;

CmakeCache *cmake_cache_read(const char *directory, GError **error);
void cmake_cache_free(CmakeCache *cache);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CmakeCache, cmake_cache_free)
