/* Tells whether the user stands in a clone of the project. */
#pragma once

#include "log/log.h"

/* Returns the top of the clone that holds the current directory, if one of its remotes is the
 * project or a fork of it, or if it has the commit. Where the project has no name, any clone does
 * if one is `needed`. Otherwise it returns NULL. */
char *clone_here(const Source *source, bool needed);
