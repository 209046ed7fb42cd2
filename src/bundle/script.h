/* Writes a bundle's run.sh: the test's own commands and variables, with this machine's
 * paths taken out, followed by the fixed parts in the scripts beside this file. */
#pragma once

#include "bundle/inputs.h"

char *script_of_test(const FailedTest *failed, const Inputs *inputs);
char *script_of_pinned(const FailedTest *failed);

/* These return the variables that the script sets, and what it adds to lists such as PATH, so that
 * a check of it can do without them. */
GStrv script_variables(const FailedTest *failed);
GStrv script_search_paths(const FailedTest *failed);

/* Tells whether NAME=VALUE finds a machine's drivers, devices or tools. The receiver has their own.
 */
bool script_leaves_to_machine(const char *variable);
