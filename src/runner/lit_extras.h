/* The services of our driver for lit beyond repeating: compiled tests that the replays of
 * a study share, and what `cirepro shell` needs. */
#pragma once

#include "runner/bench.h"

/* Sets *options to the driver's options for those that this replay wants, if any. */
bool lit_extras_prepare(const Bench *bench, GStrv *options, GError **error);

/* A test's RUN lines, as shell text with all substitutions made. */
typedef struct {
    GStrv all, compiling;
    char *guard; /* succeeds while the test's file still has those lines */
} RunLines;
SCHEMA_DECLARE(RunLines, run_lines)

/* Returns those of the test that a shell is opened for. They are empty if lit did not run it. */
RunLines *run_lines_read(const Executor *exec);

/* Puts the module lit_compiled.py where our other scripts can import it. */
bool lit_extras_write_compiled(Executor *exec, GError **error);
