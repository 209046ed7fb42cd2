/* Builds targets in a tree that is configured. */
#pragma once

#include "toolchain/tree.h"

#define LAST_TARGETS ".last-targets" /* This list beside the tree is what it last built. */
#define PRUNED_FILE "cirepro.ninja"

GStrv ninja_command(const Task *task, const BuildTree *tree, char *const *targets);

/* Returns the targets of the tree's last build, or NULL if it has had none since its checkout. */
GStrv ninja_last_targets(const BuildTree *tree);

/* Builds the targets. If the build breaks, the failure of `sought`, which may be NULL, is the one
 * that is observed. */
Observation *ninja_build(const Context *context, const BuildTree *tree, char *const *targets,
                         const char *sought, GError **error);

/* Builds one target of a standalone suite, which is configured in the directory. */
Observation *ninja_build_standalone(const Context *context, const char *directory,
                                    char *const *environment, const char *target, GError **error);

/* Builds the target whose build failed in CI, under the name that it has in this tree. */
Observation *ninja_build_failed_target(const Context *context, const BuildTree *tree,
                                       const char *target, GError **error);

/* Builds those of the targets that this commit has, since eras differ in their targets, and leaves
 * no other program or library in the tree. If it lacks the first or one of CI's, everything is
 * built in its place. No test is run. */
Observation *ninja_build_those_present(const Context *context, const BuildTree *tree,
                                       char *const *targets, GError **error);

/* Builds the targets by a graph in which some ordering edges are cut. Not for a dry run. */
Observation *ninja_build_pruned(const Context *context, const BuildTree *tree, const Graph *cut,
                                char *const *targets, GError **error);

/* Estimates how long so many steps would take, from those that ninja has run in the tree. */
double ninja_estimate_seconds(const Task *task, const BuildTree *tree, gint64 steps);
