/* Works out what a cell asks Slurm for. A cluster's defaults are often one core and an hour, in
 * which no build of a compiler ends. */
#pragma once

#include "remote/cell.h"

typedef struct {
    gint64 cores;
    gint64 memory_mb; /* This is 0 where the cluster does not account for memory. */
    gint64 minutes;
} SlurmResources;

/* Gives what the cell's build and tests need, within what its partition can grant. */
bool slurm_resources_for(const Cell *cell, SlurmResources *resources, GError **error);
