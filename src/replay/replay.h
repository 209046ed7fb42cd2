/* A replay takes a recipe and overrides through all the stages, and gives a result. Every command
 * that builds or tests comes through here. */
#pragma once

#include "replay/stages.h"
#include "replay/trials.h"

/* The result is also saved, as result.json in its directory. */
Result *replay(const Recipe *recipe, const Overrides *overrides, GError **error);

/* A replay within a study, which holds a failing side of its own. Its pass needs no proof. */
Result *replay_trial(const Recipe *recipe, const Overrides *overrides, GError **error);

/* Asks now for the consent that a replay would ask for. */
bool replay_consent(const Recipe *recipe, const Overrides *overrides, GError **error);
