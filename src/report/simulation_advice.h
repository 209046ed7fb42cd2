/* This module words the next step where a simulated GPU was used, or could be. */
#pragma once

#include "result/result.h"

/* Returns NULL if it has nothing to say. `as_before` is the recipe and options of this replay. */
char *simulation_advice(const Result *result, const char *as_before);
