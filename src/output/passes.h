/* The tests that a text shows passing. Those most like a failed test become its controls: where
 * such a test fails too, the set-up is at fault. Those that ran near it are its neighbours. */
#pragma once

#include "failure/failure.h"

/* The order in which a step ran its tests, and how many ran at once. */
typedef struct {
    gint64 workers;
    GStrv tests; /* passed and failed alike */
    gint64 step; /* as in Test; recipes do not keep it */
} RunOrder;
SCHEMA_DECLARE(RunOrder, run_order)

typedef struct {
    GStringChunk *text;
    size_t bytes;
    GPtrArray *names;  /* in `text`, in the log's order */
    GPtrArray *orders; /* a RunOrder for each step in which a test failed */

    /* Of the step at hand. */
    GPtrArray *ran; /* names of its passes and failures */
    guint first_pass, first_failure;
    gint64 workers, step;
    bool has_failure, only_listed;
} Passes;

Passes *passes_new(void);
void passes_free(Passes *passes);

/* Past a limit on their total size, names are no longer kept. */
void passes_add(Passes *passes, const char *name, size_t length);
void passes_add_listed(Passes *passes, const char *name, size_t length); /* by a summary */
void passes_note_failure(Passes *passes, const Test *test);

/* Records the step's order, and gives controls to the failures that it added to the list. Another
 * step may have had other settings, so its passes say nothing of them. */
void passes_end_step(Passes *passes, const GPtrArray *failures);

GStrv passes_all(const Passes *passes);

/* Returns the few of these names that are most like the given one, with the closest first. */
GStrv passes_closest(const GPtrArray *names, const char *name);
