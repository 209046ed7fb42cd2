/* Reads the output of one ctest test. */
#pragma once

#include "failure/excerpt.h"
#include "failure/failure.h"

/* Completes a failure whose status is set. Its command becomes the googletest case or lit test at
 * fault. */
void ctest_diagnose(const Excerpt *output, Failure *failure);
