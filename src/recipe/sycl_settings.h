/* What some variables and lit parameters mean to SYCL, Unified Runtime and their test suites. */
#pragma once

#include "recipe/recipe.h"

/* Whether the variable only picks among CI's devices. A replay pins its own. */
bool sycl_variable_picks_device(const char *name);

/* Whether a recipe keeps this one of the parameters that CI's step gave to lit. */
bool sycl_param_is_replayed(const Suite *suite, char *const *params, const char *param);

/* Moves the lit parameters that stand for variables or for a checker into those fields. */
void sycl_unpack_params(Recipe *recipe);

/* Completes a recipe from its variables: the backend that they force, and the runs they need. */
void sycl_complete_recipe(Recipe *recipe);
