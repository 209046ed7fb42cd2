/* Which of CI's own steps a recipe keeps, and when they can stand in for the rest of it. */
#pragma once

#include "recipe/overrides.h"

/* Whether its log has steps that could be replayed. */
bool own_steps_are_known(const Job *job);

/* Comes last, when the recipe has all its failures and settings. */
void own_steps_distil(Recipe *recipe, const Job *job);

/* Returns why the steps cannot do what the overrides ask, or NULL. */
const char *own_steps_obstacle(const Recipe *recipe, const Overrides *overrides);

/* Whether nobody has edited the options or variables, which the steps have as CI had them. */
bool own_steps_agree(const Recipe *recipe);

/* How long they took in CI. */
gint64 own_steps_seconds(const Recipe *recipe);
