/* Gathers the parameters that CI gave lit, from the profile, from the build's own
 * check targets and from the recipe. */
#pragma once

#include "runner/bench.h"

/* Returns them as NAME=VALUE. */
GStrv lit_params_of(const Bench *bench);
