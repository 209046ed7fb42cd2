/* Building runs a repository's code. This module finds what about a replay cannot be verified,
 * and so needs the user's word. */
#pragma once

#include "source/sources.h"

/* Adds a sentence for each concern. `takes_artifact` says whether CI's artifact may be run. */
bool consent_list_concerns(const Task *task, const Sources *sources, bool takes_artifact,
                           GStrv *concerns, GError **error);
