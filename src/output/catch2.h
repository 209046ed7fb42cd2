/* Reads the text that the console reporter of Catch2, version 2 or 3, prints. */
#pragma once

#include "failure/failure.h"

/* Returns the Failures in all that a binary printed. Its name may be NULL, and success is
 * NO_ENDING. */
GPtrArray *catch2_read(const char *output, const char *program, TestEnding ending);

/* Whether a text has a summary in which cases failed, but only those that are allowed to. */
bool catch2_summary_excuses(const char *text);

/* Whether a failure is of a whole binary, and not of one case in it. */
bool catch2_is_whole_binary(const Test *test);

/* Whether two names are the same but for the spaces and hyphens that wrapping a line changes. */
bool catch2_same_name(const char *a, const char *b);

/* Returns the argument that selects the case of this name. */
char *catch2_filter(const char *name);
