/* What of a stranger's options and variables may reach a build, and what their loss may mean. */
#pragma once

#include "recipe/recipe.h"

/* Spells each option as one word: --flag, --name=VALUE, -DNAME=VALUE or -GNAME. */
GStrv policy_spell_options(const Profile *profile, Tool tool, char *const *args);

/* Moves whatever names a program, library or path outside the replay's own trees into
 * recipe->dropped, and refuses shell syntax. *unknown gets what is left that needs consent. */
bool policy_apply(Recipe *recipe, const Profile *profile, GStrv *unknown, GError **error);

/* Whether a variable is of CI's own machinery, and so not worth a mention. */
bool policy_is_bookkeeping(const char *name);
bool policy_refuses_variable(const char *entry);

/* Whether a test may behave otherwise without the dropped option, variable or lit parameter.
 * What only says where CI's machine keeps something cannot make it do so. */
bool policy_loss_could_matter(const char *name);

/* Whether a build may take another library or tool without the dropped option or variable. */
bool policy_may_name_dependency(const char *name);

/* Whether the recipe has the option, variable or lit parameter, as after --option or --env. */
bool policy_is_given(const Recipe *recipe, const char *name);

/* Adds a doubt for each loss that could matter, and that the recipe has not been given again. */
void policy_add_doubts_of_dropped(const Recipe *recipe, GStrv *doubts);

char *option_name(const char *word); /* --build-type, or -DNAME */
