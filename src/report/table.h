/* Aligned columns on standard output. */
#pragma once

#include "base/output.h"

typedef struct Table Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

void table_add(Table *table, Style style, const char *text); /* to the current row */
void table_end_row(Table *table);
void table_row(Table *table, Style style, char *const *texts);
void table_print(const Table *table, const char *indent);
