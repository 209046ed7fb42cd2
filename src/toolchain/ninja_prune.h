/* Builds from a copy of build.ninja in which some ordering edges are cut. */
#pragma once

#include "toolchain/graph.h"
#include "toolchain/tree.h"

#define PRUNED_FILE "cirepro.ninja"

/* Builds the targets by that graph. Not for a dry run. */
Observation *ninja_build_pruned(const Context *context, const BuildTree *tree, const Graph *cut,
                                char *const *targets, GError **error);

/* Estimates how long so many steps would take, from those that ninja has run in the tree. */
double ninja_estimate_seconds(const Task *task, const BuildTree *tree, gint64 steps);

/* Turns a step that failed into ERROR_UNANSWERED. */
bool build_require_pass(const Observation *seen, GError **error);
