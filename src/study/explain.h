/* `explain` finds which factors a failure needs, or what might bring it out. */
#pragma once

#include "study/explanation.h"

/* The budget in the overrides is for the whole. The reduced recipe is saved at `path`, or else
 * beside the first result. */
Explanation *explain(const Recipe *recipe, const Overrides *overrides, const char *path,
                     GError **error);
