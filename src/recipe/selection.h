/* Settles which tests the names given with --test mean. */
#pragma once

#include "recipe/recipe.h"

/* The names, each written out if it is the end of the name of a test that CI ran. `passed`
 * lists those that passed there. An end that fits several of them is an error. A glob or a
 * googletest filter stands for all the failures that it takes, or else for the passes. */
GStrv selection_spell_out(char *const *names, const GPtrArray *failures, char *const *passed,
                          GError **error);

/* Keeps the recipe's failures that the names mean, and adds a test for each other name. Besides
 * those in `passed`, which may be NULL, the recipe's controls are known to have passed in CI. */
bool selection_apply(Recipe *recipe, char *const *names, char *const *passed, GError **error);
