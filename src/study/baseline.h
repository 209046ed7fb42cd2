/* `--baseline` tells whether a failure came with the commit that was tested. */
#pragma once

#include "replay/trials.h"

/* Replays `rev`, or else the parent of the result's commit, and fills in result->baseline. */
bool baseline_add(Trials *trials, const Recipe *recipe, const Overrides *overrides, const char *rev,
                  Result *result, GError **error);
