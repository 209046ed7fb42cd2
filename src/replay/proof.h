/* A pass of a changed tree counts only against a failure of the unchanged tree here. Where none is
 * remembered, this module runs that tree. It is private to src/replay/. */
#pragma once

#include "result/result.h"

/* Replays as often as it takes, and returns the result that stands. */
Result *proof_replay(const Recipe *recipe, const Overrides *overrides, GError **error);
