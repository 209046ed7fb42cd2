/* This module starts a test's command under gdb, for `cirepro shell --gdb`. */
#pragma once

#include "runner/runner.h"

/* Returns the command that does so, or NULL if the scene has no command to debug. */
GStrv debugger_command(const Scene *scene);
