/* Takes a recipe once through the stages, in order. The layers above ask whether its result stands.
 */
#pragma once

#include "replay/judge.h"

/* Saves the result. A visitor, unless it is NULL, is called after the first tests have run, while
 * their build and device are still held. */
Result *replay_and_visit(const Recipe *recipe, const Overrides *overrides, const Visitor *visitor,
                         GError **error);

/* Returns the steps as a shell script. It runs nothing and uses no network. */
char *replay_plan(const Recipe *recipe, const Overrides *overrides, GError **error);
