/* A comparison is results side by side, from a matrix or from files, with the pattern in them. */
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

/* Counts the passes whose doubts a cell that reproduced had too. */
void comparison_lift_doubts(Comparison *comparison);

/* The names of the cells' factors, in order of first appearance. */
GStrv comparison_factors(const Comparison *comparison);

/* Whether any cell ran. */
bool comparison_answers(const Comparison *comparison);

/* What CI had for a factor, or NULL. */
const char *comparison_ci_value(const Comparison *comparison, const char *factor);

/* What a comparison says of one test, where another's failure in the same cell cannot hide it. */
typedef struct {
    const TestResult *test; /* of the first cell that has it; may be NULL */
    Comparison *comparison; /* Each cell has only this test, or none, and has no recipe text. */
    GArray *numbers;        /* guints: each cell's number in the whole, from 1 */
} TestView;

/* A TestView for each test, in order of first appearance, and always at least one. They borrow from
 * the comparison. */
GPtrArray *comparison_by_test(const Comparison *comparison);

/* The first Result's name for this driver, which OpenCL and Level Zero number differently. */
const char *cells_driver_name(const GPtrArray *cells, const char *version);

/* One sentence that claims no more than the cells show. */
char *finding_of(const GPtrArray *cells);
