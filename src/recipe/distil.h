/* The parts of recipe_from_job. Private to src/recipe/. */
#pragma once

#include "recipe/recipe.h"

/* Sets the options, the variables that CMake sees, and the compiler. */
void distil_configure(Recipe *recipe, const Job *job, const Profile *profile);

/* Adds the failures that have one of the names, or else all, with the settings that they ran in. */
void distil_failures(Recipe *recipe, const Job *job, const Profile *profile, char *const *names);
/* The step may be NULL, as for a failure of the build. */
void distil_preparation(Recipe *recipe, const Log *log, const TestStep *step);

void distil_order(Recipe *recipe, const Job *job);
