/* The doctor's checks of loaders, drivers and GPUs. Each appends Checkups. */
#pragma once

#include "base/schema.h"
#include "device/probe.h"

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

/* Appends a Checkup, which is healthy if `well` holds, and otherwise has that status and remedy. */
void checkups_add(GPtrArray *checkups, const char *name, const char *detail, bool well,
                  Health otherwise, const char *remedy);

/* Checks that a backend which has a loader has a device, and no broken driver. */
void doctor_check_backend(GPtrArray *checkups, const Inventory *inventory, Backend backend);

/* Checks that the user may open each GPU. */
void doctor_check_gpu_nodes(GPtrArray *checkups);

void doctor_check_simulation(GPtrArray *checkups, char *const *architectures);
