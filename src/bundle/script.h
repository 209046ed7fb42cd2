/* Writes a bundle's run.sh: the test's own commands and variables, with this machine's
 * paths taken out, followed by the fixed part in run.sh beside this file. */
#pragma once

#include "bundle/inputs.h"

char *script_write(const FailedTest *failed, const Inputs *inputs);

/* Returns the variables that the script sets, so that a check of it can do without them. */
GStrv script_variables(const FailedTest *failed);

/* Tells whether NAME=VALUE finds a machine's drivers, devices or tools. The receiver has their own.
 */
bool script_leaves_to_machine(const char *variable);
