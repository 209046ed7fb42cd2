/* A change to a test is no fix until it is shown to be one. This module runs CI's version of the
 * test on the changed code, and otherwise sees whether the check that failed still counts. It is
 * private to src/replay/. */
#pragma once

#include "result/result.h"

/* Amends those of a changed tree's tests that are known to have failed here before. */
bool test_edit_review(const Recipe *recipe, const Overrides *overrides, Result *result,
                      GError **error);
