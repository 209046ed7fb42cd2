/* The doctor checks that this machine can build and test, and says how to mend what it lacks. */
#pragma once

#include "doctor/checkups.h"
#include "exec/context.h"

/* Makes every check, and returns the Checkups. The recipe may be NULL. */
GPtrArray *doctor_examine(const Recipe *recipe, const Overrides *overrides, GError **error);

/* A replay makes the same checks. This one fails for a program that it cannot do without. */
bool doctor_require_tools(const Context *context, GError **error);

/* This one warns, before a first source build, of whatever may waste it. */
void doctor_warn_before_build(const Task *task);
