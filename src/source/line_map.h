/* Follows a line of a file from one version of the file to another. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* An unchanged line becomes one line. An edited one becomes all the lines that replaced it, and
 * there are none of those, with `last` below `first`, when it was deleted. */
typedef struct {
    gint64 first, last;
    bool edited;
} LineRange;

/* Lines are counted from 1. A change of white space alone is no edit. */
LineRange line_map(const char *old_text, const char *new_text, gint64 line);
