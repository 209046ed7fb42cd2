/* This module makes the environments that steps run in. */
#pragma once

#include <glib.h>

/* Returns our own environment, less what would change a build or a test behind the recipe's back.
 */
GStrv environment_of_host(void);

/* Puts a directory first in a list of directories, such as PATH. */
void environment_prepend(GStrv *environment, const char *name, const char *directory);
