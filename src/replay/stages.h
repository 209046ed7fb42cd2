/* Calls the stages of a replay in order. It is private to src/replay/. */
#pragma once

#include "replay/approval.h"
#include "replay/judge.h"

/* Takes the task through every stage, and leaves each test of the result with an outcome. The
 * planner writes the plan that the user may be asked to approve. The visitor may be NULL. */
bool stages_run(const Context *context, Planner *plan, const Visitor *visitor, Result *result,
                GError **error);
