/* This module decides when a build tree can be used again without a walk of all its files. That is
 * so when every set of tests that has run in it has been surveyed (reuse.h). These functions are
 * for use in chores. */
#pragma once

#include "toolchain/tree.h"

/* Undoes what tests wrote in the watched directories. It returns whether the tree is now as its
 * last build left it. */
bool reuse_sweep(const BuildTree *tree);

/* Forgets all surveys, before the tree is changed. */
bool reuse_forget(const BuildTree *tree, GError **error);

/* These go around the tests. The second surveys the tree, unless the same tests were surveyed
 * before. Without it, as after an interruption, the next replay walks the whole tree. */
bool reuse_begin_tests(const BuildTree *tree, const Task *task, GError **error);
bool reuse_end_tests(const BuildTree *tree, const Task *task, GError **error);
