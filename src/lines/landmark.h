/* A landmark is text that lit, googletest, ctest or a build tool always prints at the start of a
 * line. Whatever stands before one was put there by something else. */
#pragma once

#include <stdbool.h>

/* Returns the first landmark near the start of a line, or NULL. */
const char *landmark_find(const char *text);

/* Keeps track of whether the lines so far have left a test's output open. A test may print
 * anything, so a landmark inside its output means nothing. */
void landmark_follow(const char *text, bool *in_output);
