/* Settles whether the replay runs anything that cannot be verified. If it does, the user
 * is shown the plan and asked for their word, and the later steps run in a sandbox. */
#pragma once

#include "source/sources.h"

/* This returns a replay's steps as a script. */
typedef char *Planner(const Recipe *recipe, const Overrides *overrides, GError **error);

/* Both fail with ERROR_CONSENT if the user refuses, or cannot be asked. The first only asks. The
 * second also confines the context's executor, and names its sandbox in the result. */
bool approval_obtain(const Context *context, const Sources *sources, Planner *plan, GError **error);
bool approval_confine(const Context *context, const Sources *sources, Planner *plan, Result *result,
                      GError **error);

/* Withdraws each verdict that rests on a failure which the sandbox caused. */
void approval_review(const Context *context, Result *result);
