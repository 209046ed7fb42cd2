/* A reused build tree must behave as a fresh one. ninja sees to its own outputs, and this module to
 * what tests wrote. It marks what a finished build left in a tree, and undoes what happened since.
 */
#pragma once

#include "base/error.h"
#include "toolchain/path_list.h"

/* When a build tree is configured again, what CMake wrote for another commit must go, but what
 * comes out the same must cause no rebuild. */
#define CONFIGURED_MARK "cirepro-configured" /* Without this in the tree, CMake runs again. */
#define CONFIGURED_LIST ".configured-files"  /* This path list names what CMake wrote. */

typedef struct Reconfiguration Reconfiguration;

/* Removes what the last configure wrote. */
Reconfiguration *reconfiguration_begin(const char *build, GError **error);

/* Records what this one wrote. Files that came out the same get their old times back. */
bool reconfiguration_end(const Reconfiguration *state, GError **error);
void reconfiguration_free(Reconfiguration *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reconfiguration, reconfiguration_free)

#define BUILT_LIST ".built-files" /* This path list is the mark, and its time is the mark's. */

bool leftovers_mark(const char *root, GError **error);

/* Moves the mark's time to now, after a build that made no new file. */
bool leftovers_renew_mark(const char *root, GError **error);

/* Returns the mark's time in nanoseconds, or 0 if there is no mark. */
gint64 leftovers_marked_at(const char *root);

/* Tells whether a path within a tree is one that ninja or a test runner keeps for itself. */
bool leftovers_is_runners_record(const char *inside);

bool leftovers_remove_from_sources(const char *sources, GError **error);
bool leftovers_remove_from_build(const char *build, GError **error);
