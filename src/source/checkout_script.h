/* A checkout as plain git commands, for a script that has no cache to use. */
#pragma once

#include "source/workspace.h"

void checkout_script(const Context *context, const Workspace *workspace);
