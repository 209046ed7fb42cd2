/* Says what became of a test that ctest ran. Only ctest's JUnit report tells a test that passed
 * from one that was skipped or never found. */
#pragma once

#include "runner/repeat.h"

/* The run's `data` is the listing of its CtestTests. */
Observation *ctest_report_observe(const Test *test, const CommandRun *run);

/* A test may wrap a googletest binary or lit, and pass although the tests inside it were skipped,
 * or died. This adds to the observation which of them passed, and any doubt, and returns it. */
Observation *ctest_read_inner_tests(const Fault *fault, Observation *seen);
