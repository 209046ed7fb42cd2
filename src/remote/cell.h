/* A cell is one replay of a matrix, with all that another process or machine needs to run it. */
#pragma once

#include "replay/replay.h"

/* Where a cell runs. With neither a host nor slurm, that is this machine. */
typedef struct {
    char *host;
    bool slurm;
    char *partition, *constraint, *gres;
    char *program; /* cirepro's path there, or NULL for the usual one */
} CellHost;
SCHEMA_DECLARE(CellHost, cell_host)

typedef struct {
    char *recipe; /* The recipe travels as YAML. */
    Overrides overrides;
    CellHost machine;
    GStrv factors;
} Cell;
SCHEMA_DECLARE(Cell, cell)

Recipe *cell_recipe(const Cell *cell, GError **error);

/* The shell text that starts cirepro on the machine, where `usual` is its default path. */
char *cell_program_text(const CellHost *machine, const char *usual);
