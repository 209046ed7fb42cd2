/* The cases inside one test, as when ctest runs a whole binary. */
#pragma once

#include "failure/test_name.h"
#include "output/gtest.h"

/* Adds its cases to a diagnosed failure, from the test's output and the googletest cases that
 * were read there. Cases that the output lists as expected to fail are left out. */
void cases_read(const Excerpt *text, const GtestCases *cases, Fault *fault);

/* Adds one case. `failed` is how it failed, or NULL. */
void cases_add(Fault *fault, const char *name, const Failure *failed);

/* Returns the signature of one of a failure's cases, or its kind, or NULL. */
const char *cases_cause(const Fault *fault, const char *name);

/* Pairs the cases that failed. Another commit may give a parameter another number. */
CaseOverlap cases_in_common(const Fault *ci, const Fault *here, bool same_tree);

/* Returns the names of the cases that the output shows as skipped. */
GStrv cases_skipped_in(const char *output);

/* Returns the cases that --gtest_list_tests printed, but for disabled ones. */
GStrv cases_listed_in(const char *listing);

/* Returns how many cases the output shows passing, by name or in a total. */
gint64 cases_passed_in(const char *output, const GtestCases *cases);
