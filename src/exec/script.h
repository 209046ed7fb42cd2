/* This back end of the executor writes each step into a shell script, for --dry-run. It runs
 * nothing, changes no file and uses no network. */
#pragma once

#include "exec/exec.h"

/* The script will work in the directory. The text is the caller's, and the executor adds to it. */
Executor *script_executor_new(const char *directory, GString *text);
