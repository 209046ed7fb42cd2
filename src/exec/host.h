/* This back end of the executor runs each step on this machine. */
#pragma once

#include "exec/exec.h"

/* The steps' logs go into the directory, which must exist before one runs. */
Executor *host_executor_new(const char *directory);
