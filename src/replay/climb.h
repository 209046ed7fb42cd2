/* A replay runs each test alone, which is less than CI did. Where CI's own tree does not show the
 * failure that way, this module runs more of CI's command, one rung at a time. It is private to
 * src/replay/. */
#pragma once

#include "replay/verify_partial_build.h"

/* Replays on the overrides' rung, or else on the one where the failure has shown here before. With
 * neither, it climbs, and returns the result that stands. */
Result *climb(const Recipe *recipe, const Overrides *overrides, GError **error);

/* Returns the rung to which the result's tests could climb unasked, or else the result's own. */
Rung climb_highest_affordable(const Recipe *recipe, const Overrides *overrides,
                              const Result *result);

/* A rung that would take longer is only offered. */
gint64 climb_affordable_seconds(const Overrides *overrides);

/* Whether CI's own steps are cheap, and may run without a question. */
bool climb_may_add_steps(const Recipe *recipe, const Overrides *overrides);
