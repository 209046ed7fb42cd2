/* What of a stranger's options and variables may reach a build. */
#pragma once

#include "recipe/recipe.h"

/* Spells each option as one word: --flag, --name=VALUE, -DNAME=VALUE or -GNAME. */
GStrv policy_spell_options(const Profile *profile, Tool tool, char *const *args);

/* Moves whatever names a program, library or place into recipe->dropped, and refuses shell syntax.
 * *unknown gets what is left that the profile does not know. */
bool policy_apply(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error);

/* The first that names a place outside the build, or NULL. One refusal drops them all. */
const char *policy_refused_argument(char *const *arguments);

/* Variables of CI's own machinery, which are not worth a mention. */
bool policy_is_bookkeeping(const char *name);
bool policy_names_program(const char *variable_entry);

char *option_name(const char *word); /* --build-type, or -DNAME */
