/* This module gathers the parameters that CI gave lit, from the profile, from the build's own
 * check targets and from the recipe. */
#pragma once

#include "runner/runner.h"

/* Returns them as NAME=VALUE. */
/* It sets *doubt if they may not be those that the test failed with. */
GStrv lit_params_of(const Bench *bench, char **doubt);
