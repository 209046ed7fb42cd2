/* The verdict on one run of one test is a pure function of what CI saw and what happened here. */
#pragma once

#include "result/judgement.h"
#include "result/observation.h"

Judgement verdict_judge(const Failure *expected, const Observation *seen);
