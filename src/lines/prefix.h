/* This module finds what a package builder, a logger or grep has put before every line of a log.
 * It knows none of those programs. A prefix is whatever stands before a landmark, and is repeated
 * on the next line or the one before with other numbers, dates or levels. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Returns a sample of each prefix that the lines have, or NULL when they have none. */
GStrv prefixes_find(const GPtrArray *lines);

/* Returns the text after the longest prefix that it has. That is all of it when it has none. */
const char *prefixes_skip(char *const *prefixes, const char *text);

/* Tells whether the lines' numbers stand between them, as when a web page's log is copied. */
bool prefixes_are_lines(const GPtrArray *lines);
