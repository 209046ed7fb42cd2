/* Searches among the tests that ran before a failed one in CI, or beside it, and reduces a set that
 * brings the failure out to those that it needs. */
#pragma once

#include "study/condition_search.h"

/* The search's recipe has one failure. If neighbours are found but could not be reduced, *unreduced
 * is set to a constant text that says why. */
bool neighbours_search(ConditionSearch *search, const char **unreduced, GError **error);
