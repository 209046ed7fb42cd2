/* A checkup is one thing that the doctor looked at: how it is, and what would mend it. */
#pragma once

#include "base/schema.h"

typedef enum { HEALTH_OK, HEALTH_WARNING, HEALTH_PROBLEM } Health;
extern const char *const health_names[3];

typedef struct {
    char *name;
    Health status;
    char *detail;
    char *remedy; /* It is NULL when all is well. */
} Checkup;
SCHEMA_DECLARE(Checkup, checkup)

/* Appends a Checkup, which is healthy if `well` holds, and otherwise has that status and remedy. */
void checkups_add(GPtrArray *checkups, const char *name, const char *detail, bool well,
                  Health otherwise, const char *remedy);
