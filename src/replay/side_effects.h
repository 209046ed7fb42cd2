/* A change that mends CI's failure may break something else that CI's command did, and the job
 * would then stay red. So a proved fix is followed by the rest of that command, where that is
 * cheap. */
#pragma once

#include "result/result.h"

/* `overrides` are those that gave the result. Its fixed tests become different failures if the
 * change breaks the build or another test. */
bool side_effects_review(const Recipe *recipe, const Overrides *overrides, Result *result,
                         GError **error);
