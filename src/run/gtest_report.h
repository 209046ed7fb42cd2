/* googletest's JSON reports, which alone tell a case that passed from one that was skipped. */
#pragma once

#include <stdbool.h>

/* Whether the reports show this case of CI's passing, whatever device its name holds here. */
bool gtest_report_shows_pass(char *const *reports, const char *test_case);
