/* Has our driver for lit run a test's neighbours; lit_neighbours.py does the running.
 */
#pragma once

#include "runner/lit_suite.h"

/* Returns the neighbours as Tests that only name them, so that they are built as a test is. */
GPtrArray *lit_neighbours_as_tests(const Repeats *repeats);

/* Adds the driver's options for them, if there are any. */
bool lit_neighbours_prepare(Executor *exec, const Repeats *repeats, GStrv *options, GError **error);

/* Notes how many of them did not pass here, by the file of results. Returns false if one could not
 * even run. */
bool lit_neighbours_review(Notes *notes, const Repeats *repeats, const char *results);
