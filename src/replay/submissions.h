/* Finds out by experiment whether a test gives a simulated GPU any work. The driver writes each
 * submission to a capture file. */
#pragma once

#include "runner/runner.h"

/* Runs the test once more. The answer is unknown unless it fails like `here` again, under a driver
 * that opens the file. */
bool submissions_watch(const Bench *bench, const Test *test, const Failure *here,
                       Submissions *submissions, GError **error);
