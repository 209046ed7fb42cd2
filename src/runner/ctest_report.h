/* Reads ctest's JUnit report, which alone tells a test that passed from one that was
 * skipped or never found. */
#pragma once

#include <glib.h>

/* Tests in two directories can share a name. One that failed then decides. */
typedef enum { CTEST_ABSENT, CTEST_SKIPPED, CTEST_PASSED, CTEST_FAILED } CtestStatus;

/* Returns what became of the test, and adds its output to `output`. */
CtestStatus ctest_report_read(const char *path, const char *test, GString *output);
