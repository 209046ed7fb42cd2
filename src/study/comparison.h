/* Results side by side, from a matrix or from files, and the pattern in them. */
#pragma once

#include "result/result.h"

typedef struct {
    char *finding;
    GStrv warnings;
    GPtrArray *cells; /* Results */
} Comparison;
SCHEMA_DECLARE(Comparison, comparison)

/* Merges files that each hold a result or a matrix. */
Comparison *comparison_load(char *const *paths, GError **error);

/* Draws the finding from the cells. */
void comparison_conclude(Comparison *comparison);

/* The names of the cells' factors, in order of first appearance. */
GStrv comparison_factors(const Comparison *comparison);

/* Whether any cell ran. */
bool comparison_answers(const Comparison *comparison);

/* What CI had for a factor, or NULL. */
const char *comparison_ci_value(const Comparison *comparison, const char *factor);

/* One sentence that claims no more than the cells show. */
char *finding_of(const GPtrArray *cells);
