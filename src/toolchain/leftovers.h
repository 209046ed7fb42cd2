/* A reused build tree must behave as a fresh one. ninja sees to its own outputs, and this module to
 * what tests wrote. It marks what a finished build left in a tree, and undoes what happened since.
 */
#pragma once

#include "toolchain/path_list.h"
#include "toolchain/reconfiguration.h"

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
