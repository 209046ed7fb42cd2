/* This module reads which option a configure script has refused. Only running the script can tell:
 * it may compute its options' names, take them abbreviated, or pass them on to CMake. */
#pragma once

#include <glib.h>

/* Returns the names of those words of the command that the output calls unknown, or NULL. */
GStrv unknown_options_in(const char *output, char *const *command);
