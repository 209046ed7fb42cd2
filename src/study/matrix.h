/* One recipe, on every combination of some factors' values. */
#pragma once

#include "study/comparison.h"
#include "study/launch.h"

typedef struct {
    char *factor;
    GStrv values;
} Axis;
SCHEMA_DECLARE(Axis, axis)

/* As in a matrix file. */
typedef struct {
    GPtrArray *vary; /* Axes; with none but places, every device is tried */
    GStrv hosts;
    bool slurm;
    char *partition, *constraint, *gres;
    char *remote_cirepro;
    gint64 max_jobs;
} Matrix;
SCHEMA_DECLARE(Matrix, matrix)

/* Adds FACTOR=A,B. `\,` is a comma within a value. */
bool matrix_add_axis(Matrix *matrix, const char *text, GError **error);

/* Every Cell; devices that are still to be discovered are left out. */
GPtrArray *matrix_cells(const Matrix *matrix, const Recipe *recipe, const Overrides *overrides,
                        GError **error);

/* Finished cells are kept until all are, so the same call resumes. */
Comparison *matrix_run(const Matrix *matrix, const Recipe *recipe, const Overrides *overrides,
                       GError **error);
