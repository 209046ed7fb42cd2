/* When a build tree is configured again, what CMake wrote for another commit must go, but what
 * comes out the same must cause no rebuild. */
#pragma once

#include "base/error.h"

#define CONFIGURED_MARK "cirepro-configured" /* Without this in the tree, CMake runs again. */
#define CONFIGURED_LIST ".configured-files"  /* This path list names what CMake wrote. */

typedef struct Reconfiguration Reconfiguration;

/* Removes what the last configure wrote. */
Reconfiguration *reconfiguration_begin(const char *build, GError **error);

/* Records what this one wrote. Files that came out the same get their old times back. */
bool reconfiguration_end(const Reconfiguration *state, GError **error);
void reconfiguration_free(Reconfiguration *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reconfiguration, reconfiguration_free)
