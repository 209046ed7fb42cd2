/* This module recovers the order in which a step ran its tests, and how many ran at once. Those are
 * a failed test's neighbours, which `provoke` runs again. */
#pragma once

#include "failure/failure.h"

typedef struct {
    gint64 workers;
    GStrv tests; /* Those that passed and those that failed are all here. */
    gint64 step; /* It is a log's count of test steps, as in Failure. Recipes do not keep it. */
} RunOrder;
SCHEMA_DECLARE(RunOrder, run_order)

/* This gathers one step's order at a time. The step's passes are kept by passes.h. */
typedef struct OrderReader OrderReader;

OrderReader *order_reader_new(void);
void order_reader_free(OrderReader *reader);

/* Notes that a failure was reported after this many of the log's passes. */
void order_note_failure(OrderReader *reader, const Test *test, guint passes_before);

/* Notes the same of a pass that a summary lists. */
void order_note_listed_pass(OrderReader *reader, guint passes_before);

/* lit says how many workers it has. For ctest, they are counted from its starts and ends. */
void order_note_workers(OrderReader *reader, gint64 workers);
void order_note_start(OrderReader *reader);
void order_note_end(OrderReader *reader);

/* Adds a RunOrder if the step had a failed test. `passes` has the names of all the log's passes. */
void order_end_step(OrderReader *reader, const GPtrArray *passes, GPtrArray *orders);

/* Tells whether two tests' names could be of one suite. */
bool order_same_suite(const char *name, const char *other);
