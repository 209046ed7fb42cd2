/* A grid is the table of a comparison, as the terminal and Markdown both show it. For each group of
 * tests that did the same, it has a row for CI and then a row for each cell. */
#pragma once

#include "study/comparison.h"

typedef struct {
    char *label;  /* "CI", or the number of the cell */
    GStrv values; /* one for each heading */
    bool is_ci;
    Verdict verdict;
    char *detail;
} GridRow;

typedef struct {
    char *total;      /* NULL for one test */
    bool names_tests; /* with several tests, the first heading is "test" */
    GStrv headings;   /* "test" if so, then the factors */
    GPtrArray *rows;
    GStrv findings; /* a sentence for each, after the tests that it is of */
    bool rests_on_single_runs;
} Grid;

Grid *grid_new(const Comparison *comparison);
void grid_free(Grid *grid);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grid, grid_free)

const char *grid_verdict(const GridRow *row);
