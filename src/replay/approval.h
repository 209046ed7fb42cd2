/* This stage shows the user the plan and asks for their word, if the replay would run anything
 * that cannot be verified. */
#pragma once

#include "source/sources.h"

/* This returns a replay's steps as a script. */
typedef char *Planner(const Recipe *recipe, const Overrides *overrides, GError **error);

/* Fails with ERROR_CONSENT if the user refuses, or cannot be asked. */
bool approval_obtain(const Context *context, const Sources *sources, Planner *plan, GError **error);
