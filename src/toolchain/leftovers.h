/* A reused build tree must behave as a fresh one. ninja sees to its own outputs, and this module to
 * what tests wrote. It marks what a finished build left in a tree, and undoes what happened since.
 */
#pragma once

#include "toolchain/tree.h"

/* When a build tree is configured again, what CMake wrote for another commit must go, but what
 * comes out the same must cause no rebuild. */
#define CONFIGURED_MARK "cirepro-configured" /* Without this in the tree, CMake runs again. */

typedef struct Reconfiguration Reconfiguration;

/* Removes what the last configure wrote. */
Reconfiguration *reconfiguration_begin(const char *build, GError **error);

/* Records what this one wrote. Files that came out the same get their old times back. */
bool reconfiguration_end(const Reconfiguration *state, GError **error);
void reconfiguration_free(Reconfiguration *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reconfiguration, reconfiguration_free)

/* Lists what a build left in the checkout and the build directory. The list's time is the mark's.
 */
bool leftovers_mark(const BuildTree *tree, GError **error);

/* Moves the mark's time to now, after a build that made no new file. */
bool leftovers_renew_mark(const BuildTree *tree, GError **error);

/* Removes what is new since the mark, and tells whether the tree is then as it was marked. Only a
 * look at every file can tell: an edit in place changes no directory's time. */
bool leftovers_sweep(const BuildTree *tree);

/* Does that too before a checkout, and has what was changed made again. The mark is then gone. */
bool leftovers_remove(const BuildTree *tree, GError **error);

/* Whether a path within a tree is one that ninja or a test runner keeps for itself. */
bool leftovers_is_runners_record(const char *inside);
