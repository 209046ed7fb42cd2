/* Level Zero's balance of create and destroy calls. A leak is the set of leaked handle types,
 * since one leaked queue keeps its context, and so many leaks start with the same row. */
#pragma once

#include "failure/failure.h"

/* This SymptomReader sets `leaked` and `balanced` from as much of the table as the output shows. */
char *leak_table_read(const char *output, const char *line, Failure *failure);
