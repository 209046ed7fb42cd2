/* Starts one replay in another process: here, through ssh, or as a Slurm job. */
#pragma once

#include "base/process.h"
#include "run/replay.h"

/* Where a cell runs. With neither a host nor slurm, that is here. */
typedef struct {
    char *host;
    bool slurm;
    char *partition, *constraint, *gres;
    char *program; /* cirepro there; NULL: the one on its PATH */
} Place;
SCHEMA_DECLARE(Place, place)

typedef struct {
    char *recipe; /* YAML */
    Overrides overrides;
    Place place;
    GStrv factors;
} Cell;
SCHEMA_DECLARE(Cell, cell)

/* Slurm's nodes must be able to read and write files whose names start with `stem`. */
Process *launch_start(const Cell *cell, const char *stem, GError **error);

/* The result of an ended process. Without one, the error says what became of it. */
Result *launch_collect(const Cell *cell, const char *stem, const Process *ended, GError **error);

/* The far side, `cirepro cell`: a Cell on standard input, a Result on standard output. */
bool launch_serve(GError **error);

/* What `cirepro devices --json` prints on a host. */
json_t *launch_list_devices(const Place *place, GError **error);
