/* What this machine needs before it can build and test, and how to get it. */
#pragma once

#include "recipe/recipe.h"

typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_PROBLEM } Health;
extern const char *const health_names[3];

typedef struct {
    char *name;
    Health status;
    char *detail, *remedy;
} Checkup;
SCHEMA_DECLARE(Checkup, checkup)

/* Every check, as Checkups. recipe may be NULL. */
GPtrArray *doctor_examine(const Recipe *recipe, GError **error);

/* The same checks, as a run makes them: what it cannot do without, */
bool doctor_require_tools(bool in_container, GError **error);

/* and, before a first source build, what may waste it. device is NULL if no test needs one. */
void doctor_warn_before_build(const Profile *profile, const Device *device);

bool doctor_has_sdk(const char *backend);
const char *doctor_sdk_path(const char *backend); /* where its installer puts it */
gint64 doctor_build_jobs(const Profile *profile);
