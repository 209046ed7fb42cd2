/* The packages that CMake says it found. A list of them maps each name to its version, or to one
 * of these words. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define FOUND_ANY "found" /* with no version */
#define FOUND_NONE "not found"

#define PACKAGE_NAME "\\w[\\w.+-]{0,63}"
#define PACKAGE_VERSION "\\w[\\w.+~-]{0,63}"

/* Any other line changes nothing. */
void found_read_line(GStrv *found, const char *line);

/* Whether two sides' words on a package are both known, and conflict. */
bool found_differs(const char *one, const char *other);
