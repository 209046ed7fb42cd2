/* A matrix replays one recipe on every combination of some factors' values. Each is a cell. */
#pragma once

#include "remote/launch.h"
#include "study/comparison.h"

typedef struct {
    char *factor;
    GStrv values;
} Axis;
SCHEMA_DECLARE(Axis, axis)

/* Also the form of a matrix file. */
typedef struct {
    GPtrArray *vary; /* Axes. If they vary only hosts, every device is tried. */
    GStrv hosts;
    bool slurm;
    char *partition, *constraint, *gres;
    char *remote_cirepro;
    gint64 max_jobs;
} Matrix;
SCHEMA_DECLARE(Matrix, matrix)

/* Adds FACTOR=A,B. `\,` is a comma within a value. */
bool matrix_add_axis(Matrix *matrix, const char *text, GError **error);

/* Every Cell, but for devices that are still to be discovered. */
GPtrArray *matrix_cells(const Matrix *matrix, const Recipe *recipe, const Overrides *overrides,
                        GError **error);

/* Finished cells are kept until all are, so the same call resumes. */
Comparison *matrix_run(const Matrix *matrix, const Recipe *recipe, const Overrides *overrides,
                       GError **error);
