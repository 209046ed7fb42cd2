/* This module lists the settings that `explain` switches off and on. Its lists hold Settings. */
#pragma once

#include "recipe/factor.h"
#include "replay/replay.h"

/* Returns how a recipe, as it gave this result, departs from the project's defaults. */
GPtrArray *settings_departing(const Recipe *recipe, const Result *result);

/* Returns what is cheap to try when a failure hides. */
GPtrArray *settings_provoking(const Result *result);

/* Returns the selectors of the devices that a result did not use. */
GStrv settings_other_devices(const Result *result);

bool setting_needs_rebuild(const Setting *setting);

char *settings_in_words(const GPtrArray *settings);
