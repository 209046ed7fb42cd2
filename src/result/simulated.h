/* A simulated GPU runs no kernel, so a correct test that checks its results fails there, and a
 * broken kernel does no harm. This module holds the rule for what still counts. */
#pragma once

#include "result/judgement.h"
#include "result/observation.h"

/* Says whether a failure needs no kernel to run: a compile failure, a leak, an exception with
 * which the runtime refuses something, a failed query of the device, or a kernel compiler's crash.
 */
bool simulated_can_show(const Failure *failure);

/* Takes the judgement that a real GPU would get, and returns the one for a simulated GPU. */
Judgement simulated_restrict(const Failure *expected, const Observation *seen, Judgement if_real);
