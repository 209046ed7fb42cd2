/* A witness confirms that tests on an overlay loaded the rebuilt libraries, and no other copy. It
 * is private to src/replay/. */
#pragma once

#include "runner/runner.h"

typedef struct {
    const Bench *bench;
    const GPtrArray *tests;
    bool edit_is_in_libraries; /* The user edited code, and neither a header nor a test. */
    char *directory; /* The records are kept here. It is NULL if there is nothing to confirm. */
    GStrv variables; /* These ask for the records, and must reach the tests. */
} Witness;

bool witness_start(Witness *witness, const Sources *sources, const Bench *bench,
                   const GPtrArray *tests, GError **error);

/* Adds to the result what the tests loaded, and takes back a verdict that the change may have had
 * no part in. */
void witness_conclude(const Witness *witness, Result *result);

void witness_clear(Witness *witness);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Witness, witness_clear)
