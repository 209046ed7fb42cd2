/* Before an edit is said not to have helped, this module sees that the build read it. It is private
 * to src/replay/. */
#pragma once

#include "toolchain/build.h"

/* Makes each reproduced test inconclusive if all the code that was edited went into nothing that
 * was built. It is for after the tests have run. */
void reach_review(const Task *task, const Sources *sources, const Build *build, Result *result);
