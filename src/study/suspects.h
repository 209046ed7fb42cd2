/* Finds which settings of a build separate CI's red job from a green one. */
#pragma once

#include "recipe/factor.h"

/* Moves to the end those Settings that the most similar green job of the same run lacked, and
 * returns how many they are. */
guint suspects_put_last(const Recipe *recipe, GPtrArray *settings);
