/* The table of CI against here, without the rows that say nothing. */
#pragma once

#include "result/result.h"

/* Returns the borrowed Differences that a table shows: those that differ, and those of which only
 * this machine's side is known. */
GPtrArray *differences_shown(const Result *result);

/* Returns "As in CI: commit 2412a247e919 and compiler." or NULL. */
char *differences_absent(const Result *result);

void differences_print(const GPtrArray *rows);
void differences_print_setup(const Result *result);
