/* This module gives nightly releases to the other origins that build on one. */
#pragma once

#include "fetch/prebuilt.h"
#include "toolchain/origin.h"

/* Finds the one nearest to a date (YYYY-MM-DD), or to CI's run if that is NULL. It is for use in a
 * chore. */
Prebuilt *nightly_find(const Task *task, const Sources *sources, const char *date, GError **error);

/* Downloads it if need be. It notes no row, since the caller knows what it is used for. It is
 * for use in a chore. */
Toolchain *nightly_open(Executor *exec, const Prebuilt *nightly, GError **error);
