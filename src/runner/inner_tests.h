/* A ctest test may wrap a googletest binary or lit. It can then pass although the tests inside it
 * were skipped, or died. */
#pragma once

#include "result/observation.h"

/* Adds to an observation which inner tests passed, and any doubt that they cast on a pass. Returns
 * the same observation. */
Observation *inner_tests_read(const Fault *fault, Observation *seen);
