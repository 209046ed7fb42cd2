/* This module adds the rows of the table of CI against here that follow from the task alone. */
#pragma once

#include "exec/context.h"

/* Compares the operating system and the image. --exact may refuse the former. */
bool settings_compare_system(const Context *context, GError **error);

/* Compares the variables, lit's parameters and the other factors that a recipe holds. */
void settings_compare(const Context *context);
