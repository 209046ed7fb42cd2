/* The things that `explain` can switch on and off. Lists hold Factors. */
#pragma once

#include "run/replay.h"

typedef struct {
    char *factor, *value;
    char *reason;
} Factor;
SCHEMA_DECLARE(Factor, factor)

void factors_add(GPtrArray *list, const char *factor, const char *value, const char *reason);

/* How a recipe, as it gave this result, departs from the project's defaults. */
GPtrArray *factors_departing(const Recipe *recipe, const Result *result);

/* What is cheap to try when a failure hides. */
GPtrArray *factors_provoking(const Result *result);

/* The selectors of the devices that a result did not use. */
GStrv factors_other_devices(const Result *result);

/* Sets a factor to the project's default; with `on`, to its value. */
void factor_switch(Overrides *overrides, const Factor *factor, bool on);
bool factor_needs_rebuild(const Factor *factor);

char *factors_in_words(const GPtrArray *factors);
