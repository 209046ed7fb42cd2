/* Serves --check. A checker exposes what a passing test hides, so a pass counts only
 * if its checker showed that it ran. */
#pragma once

#include "toolchain/build.h"

typedef struct {
    bool leaks;
    bool has_leak_layer; /* Unified Runtime's own leak checker is in the libraries. */
    bool valgrind;       /* The runner must start each test under it. */
} Checks;

/* Sets the recipe's checkers up, and adds the variables that switch them on. */
bool checks_prepare(const Context *context, const Build *build, const Batch *batch, Checks *checks,
                    GStrv *variables, GError **error);

/* Turns a pass into a failure if a checker found something, or doubts it if none ran that could
 * see the fault. */
void checks_read(const Checks *checks, const Fault *expected, const Device *device, Notes *notes,
                 Observation *seen);
