/* Whether two failures are the same one. They are compared fact by fact. A fact that both have and
 * that conflicts makes them differ, and a fact that only one has makes the match weaker. */
#pragma once

#include "match/weighing.h"

/* For two failures from logs, in either order and whatever their tests' names. Two are alike at
 * LIKENESS_STATUS and above. */
Likeness failures_likeness(const Failure *a, const Failure *b);
bool failures_are_alike(const Failure *a, const Failure *b);

/* A paste may have lost some of CI's output, but the local output is taken to be whole. */
Resemblance failure_resemblance(const Failure *ci, const Failure *here,
                                const Circumstances *circumstances);
