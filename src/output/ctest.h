/* What ctest's two readers share. */
#pragma once

#include "failure/excerpt.h"
#include "failure/failure.h"

/* Completes a failure whose ending is set, from its output and ctest's words for its result. Its
 * command becomes the googletest case or lit test at fault. */
void ctest_diagnose(const Excerpt *output, const char *result, Failure *failure);
