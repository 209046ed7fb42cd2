/* Runs tests by the steps of CI's job in which they failed. A first run is narrowed to them where
 * their runner can be told so from outside. Unless that shows CI's failures, the steps run whole.
 */
#pragma once

#include "runner/bench.h"

bool ci_steps_run(const Bench *bench, const GPtrArray *tests, const Repeats *repeats,
                  const Observer *observer, GError **error);
