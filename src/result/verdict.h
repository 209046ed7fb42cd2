/* The verdict on one run of one test is a pure function of what CI saw and what happened here. */
#pragma once

#include "result/judgement.h"
#include "result/observation.h"

Judgement verdict_judge(const Failure *expected, const Observation *seen);

/* These return new strings, or NULL: why the test chose not to do its work, and the doubt on a
 * pass that was not of the command or the parameter that failed in CI. */
char *verdict_skip_reason(const Fault *ci, const Observation *seen);
char *verdict_other_command(const Failure *ci, const Observation *seen);
