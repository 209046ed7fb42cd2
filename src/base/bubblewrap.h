/* Spells a sandbox as a command line of bubblewrap's. */
#pragma once

#include "base/sandbox.h"

/* Returns what goes before a command, which then runs as process 1 of the sandbox. */
GStrv bubblewrap_wrapper(const Sandbox *sandbox);
