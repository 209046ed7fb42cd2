/* The tests that a log shows passing. Those most like a failed test become its controls: where such
 * a test fails too, the set-up is at fault. */
#pragma once

#include "failure/failure.h"

typedef struct {
    GStringChunk *text;
    size_t bytes;
    GPtrArray *names;      /* These point into `text`, in the log's order. */
    guint step_start;      /* The current step's names start at this index, */
    guint failures_served; /* and its failures at this one. */
} Passes;

Passes *passes_new(void);
void passes_free(Passes *passes);

/* Past a limit on their total size, names are no longer kept. */
void passes_add(Passes *passes, const char *name, size_t length);

/* Gives controls to the failures that this step added to the list. Another step may have had other
 * settings, so its passes say nothing of them. */
void passes_end_step(Passes *passes, const GPtrArray *failures);

GStrv passes_all(const Passes *passes);

/* Returns the few of these names that are most like the given one, with the closest first. */
GStrv passes_closest(const GPtrArray *names, const char *name);
