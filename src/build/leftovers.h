/* A reused build tree must behave as a fresh one. ninja sees to its own outputs; this sees to what
 * CMake wrote for another commit, and what tests wrote. */
#pragma once

#include "base/error.h"

#define CONFIGURED_MARK "cirepro-configured" /* in the tree; without it, CMake runs again */

typedef struct Reconfiguration Reconfiguration;

/* Removes what the last configure wrote. */
Reconfiguration *reconfiguration_begin(const char *build, GError **error);

/* Records what this one wrote. Files that came out the same get their old times back, so that
 * they cause no rebuild. */
bool reconfiguration_end(const Reconfiguration *state, GError **error);
void reconfiguration_free(Reconfiguration *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reconfiguration, reconfiguration_free)

/* Notes what a finished build left in a tree. The others undo what happened there since. */
bool leftovers_mark(const char *root, GError **error);
bool leftovers_remove_from_sources(const char *sources, GError **error);
bool leftovers_remove_from_build(const char *build, GError **error);
