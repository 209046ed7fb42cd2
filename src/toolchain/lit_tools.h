/* Finds lit and FileCheck in the place where the steps run. Each returns a new path, or
 * NULL if there is none. */
#pragma once

#include "exec/context.h"

/* The checkout's own lit comes first. */
char *lit_tools_find_lit(const Context *context, const char *checkout);

char *lit_tools_find_filecheck(Executor *exec);
