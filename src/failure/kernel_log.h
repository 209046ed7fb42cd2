/* The log of a kernel compiler, which ran either ahead of time or just in time. The exit code or
 * exception around the log is the same for every fault, so the fault is the reason in the log.
 * Both functions are SymptomReaders. */
#pragma once

#include "failure/failure.h"

/* The log follows the runtime's "The program was built for". */
char *kernel_log_read_jit(const char *output, const char *line, Failure *failure);

/* The log comes before the compiler driver's "gen compiler command failed". */
char *kernel_log_read_aot(const char *output, const char *line, Failure *failure);
