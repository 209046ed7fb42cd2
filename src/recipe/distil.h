/* From what CI did to what another machine should do. */
#pragma once

#include "recipe/recipe.h"

/* profile_name may be NULL, and so may tests, the names given with --test. */
Recipe *recipe_from_job(const Job *job, const char *profile_name, char *const *tests,
                        GError **error);

/* Its part that adds the failures which have one of the names, or else all, with their settings. */
void distil_failures(Recipe *recipe, const Job *job, const Profile *profile, char *const *names);
