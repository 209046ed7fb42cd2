/* googletest's JSON reports, which alone tell a case that passed from one that was skipped. */
#pragma once

#include <stdbool.h>

/* Whether this case of CI's passed in each report that has it, whatever device it names here. */
bool gtest_report_shows_pass(char *const *reports, const char *test_case);

/* Returns the value or type that a report gives as the parameter of this very case, or NULL. */
char *gtest_report_parameter(const char *path, const char *test_case);
