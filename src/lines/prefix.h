/* This module finds what a package builder, a logger or grep has put before every line of a log.
 * It knows none of those programs. A prefix is whatever stands before a landmark, and is repeated
 * on the next line or the one before with other numbers, dates or levels. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A landmark is text that lit, googletest, ctest or a build tool always prints at the start of a
 * line. Whatever stands before one was put there by something else. */
/* Returns the first landmark near the start of a line, or NULL. */
const char *landmark_find(const char *text);

/* Keeps track of whether the lines so far have left a test's output open. A test may print
 * anything, so a landmark inside its output means nothing. */
void landmark_follow(const char *text, bool *in_output);

/* Returns a sample of each prefix that the lines have, or NULL when they have none. */
GStrv prefixes_find(const GPtrArray *lines);

/* Returns the text after the longest prefix that it has. That is all of it when it has none. */
const char *prefixes_skip(char *const *prefixes, const char *text);

/* Tells whether the lines' numbers stand between them, as when a web page's log is copied. */
bool prefixes_are_lines(const GPtrArray *lines);
