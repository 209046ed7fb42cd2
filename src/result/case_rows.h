/* One test may hold many googletest cases, as when ctest runs a binary against a match file. Each
 * case that failed in CI or here then gets a verdict of its own. */
#pragma once

#include "result/verdict.h"

typedef struct {
    char *name;
    Verdict verdict; /* A case that failed only here is a different failure. */
} CaseRow;
SCHEMA_DECLARE(CaseRow, case_row)

/* Replaces the rows with those of one run, whose verdict as a whole is given. */
void case_rows_fill(GPtrArray *rows, const Failure *ci, const Observation *seen, Verdict whole);
