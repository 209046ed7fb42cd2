/* A recipe that cirepro saves keeps the overrides that it ran with, so that replaying it gives the
 * same verdict. They are its `overrides` field, as words such as --env=NAME=VALUE.
 *
 * A recipe may come from a stranger, and holds no local path. So an override that names a file or a
 * program is there only by its option's name. Its value stays in the user's state directory, filed
 * under the recipe's whole content, where only that very recipe finds it again. */
#pragma once

#include "recipe/factor.h"

/* The text of the recipe with these overrides kept. Their values are filed under that text. */
char *saved_dump(const Recipe *recipe, const Overrides *overrides, GError **error);

/* The same, written into a file. */
bool saved_write(const Recipe *recipe, const Overrides *overrides, const char *path,
                 GError **error);

/* The recipe as if CI had had the overrides, less those that name a file or a program. */
Recipe *saved_fold(const Recipe *recipe, const Overrides *overrides, const Profile *profile);

/* Moves a recipe's overrides in under those that the user typed. It takes only the sets of options
 * in `taken`. One that cannot be restored becomes a doubt of the recipe. */
bool saved_restore(Recipe *recipe, unsigned taken, Overrides *overrides, GError **error);
