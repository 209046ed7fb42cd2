/* This module repeats a test that is one command, for the runners that have no way of their own. */
#pragma once

#include "runner/company.h"

/* The command writes a report file, which alone can show that the test passed. */
typedef struct {
    char *const *argv; /* The report's path is joined to the last word. */
    const char *directory;
    const char *writes_in; /* The test's own files go here; NULL means `directory`. */
    double timeout;
    bool writes_no_report; /* Its output is its report, so no path is added. */
    Observation *(*observe)(const Failure *test, const StepOutput *output, const char *report_path);
    NeighbourCommand *neighbour; /* It is NULL if the runner cannot run neighbours. */
    const void *neighbour_data;
    const char *sign_of_running; /* company.h explains this. */
} TestCommand;

bool repeat_command(const Bench *bench, const Failure *test, const TestCommand *command,
                    const Repeats *repeats, const Observer *observer, GError **error);
