/* The doctor checks that this machine can build and test, and says how to mend what it lacks. */
#pragma once

#include "base/schema.h"
#include "exec/context.h"

/* A checkup is one thing that the doctor looked at: how it is, and what would mend it. */
typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_PROBLEM } Health;
extern const char *const health_names[3];

typedef struct {
    char *name;
    Health status;
    char *detail;
    char *remedy; /* It is NULL when all is well. */
} Checkup;
SCHEMA_DECLARE(Checkup, checkup)

/* Makes every check, and returns the Checkups. The recipe may be NULL. */
GPtrArray *doctor_examine(const Recipe *recipe, const Overrides *overrides, GError **error);

/* A replay makes the same checks. This one fails for a program that it cannot do without. */
bool doctor_require_tools(const Context *context, GError **error);

/* This one warns, before a first source build, of whatever may waste it. */
void doctor_warn_before_build(const Task *task);
