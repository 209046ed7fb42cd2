/* Tells how a test failed here, from its result and from the logs in the result's directory. Each
 * function returns a new string, or NULL. */
#pragma once

#include "result/result.h"

/* The command without its directories, for reading. `cirepro shell` gives one to paste. */
char *failed_run_command(const TestResult *test);

/* The lines of its output that show the fault. */
char *failed_run_lines(const TestResult *test);

/* The log that holds the whole of its output. */
char *failed_run_log(const Result *result, const TestResult *test);
