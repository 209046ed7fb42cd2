/* These serve the rows of factor_table.c for a recipe's conditions. */
#pragma once

#include "recipe/factor.h"

void conditions_apply(const Overrides *overrides, const Profile *profile, Recipe *recipe);

void conditions_list_neighbours(const Factor *factor, const Recipe *recipe, GPtrArray *settings);
void conditions_list_load(const Factor *factor, const Recipe *recipe, GPtrArray *settings);
void conditions_list_cores(const Factor *factor, const Recipe *recipe, GPtrArray *settings);
void conditions_list_heap(const Factor *factor, const Recipe *recipe, GPtrArray *settings);

void conditions_reset_neighbours(const Setting *setting, Overrides *overrides);
void conditions_reset_load(const Setting *setting, Overrides *overrides);
void conditions_reset_cores(const Setting *setting, Overrides *overrides);
void conditions_reset_heap(const Setting *setting, Overrides *overrides);
