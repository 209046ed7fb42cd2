/* Looks for a test that the user named and that CI's log does not show, so that a
 * mistyped name costs no build. Each function fails with ERROR_UNANSWERED if one is absent. */
#pragma once

#include "source/sources.h"
#include "toolchain/tree.h"

/* This looks in the repository, for a lit suite whose directory the profile knows. */
bool test_exists_in_sources(const Context *context, const Sources *sources, GError **error);

/* This asks the test's runner, in a tree that is configured. */
bool test_exists_in_tree(const Context *context, const BuildTree *tree, GError **error);
