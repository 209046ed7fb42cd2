/* This module writes a checkout as plain git commands, for a script that has no cache to use. */
#pragma once

#include "source/sources.h"

/* The commands put these directories of the tree, or all of it, into the target directory. */
char *checkout_script(const Task *task, const Tree *tree, const char *target,
                      char *const *directories);
