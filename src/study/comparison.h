/* A comparison is results side by side, from a matrix or from files, with the pattern in them. */
#pragma once

#include "result/result.h"

/* Tells what in a matrix's cells is one thing under two names, and what only looks
 * alike. The lists here hold Results. */
/* Returns the first cell's name for this driver, which OpenCL and Level Zero number differently. */
const char *likeness_driver_name(const GPtrArray *cells, const char *version);

/* Returns the causes for which the cells fail, if their verdicts alone would hide that there are
 * several. Otherwise it returns NULL. */
GStrv likeness_hidden_causes(const GPtrArray *cells);

typedef struct {
    char *finding;
    GStrv warnings;
    GPtrArray *cells; /* These are Results. */
} Comparison;
SCHEMA_DECLARE(Comparison, comparison)

/* Merges files that each hold a result or a matrix. */
Comparison *comparison_load(char *const *paths, GError **error);

/* Draws the finding from the cells. */
void comparison_conclude(Comparison *comparison);

/* Counts the passes whose doubts a cell that reproduced had too. */
void comparison_lift_doubts(Comparison *comparison);

/* Returns the names of the cells' factors, in order of first appearance. */
GStrv comparison_factors(const Comparison *comparison);

/* Tells whether any cell ran. */
bool comparison_answers(const Comparison *comparison);

/* Returns what CI had for a factor, or NULL. */
const char *comparison_ci_value(const Comparison *comparison, const char *factor);

/* Returns one sentence that claims no more than the cells show. */
char *finding_of(const GPtrArray *cells);
