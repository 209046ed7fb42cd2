/* This module builds targets in a tree that is configured. */
#pragma once

#include "build/tree.h"

/* Builds the targets. If the build breaks, the failure of `sought`, which may be NULL, is the one
 * that is observed. */
Observation *ninja_build(const Context *context, const BuildTree *tree, char *const *targets,
                         const char *sought, GError **error);

/* Builds those of the targets that this commit has, since eras differ in their targets. If it
 * lacks the first, everything is built in its place. */
Observation *ninja_build_those_present(const Context *context, const BuildTree *tree,
                                       char *const *targets, GError **error);
