/* What lit says of the tests that did not fail, beyond the names of its passes. */
#pragma once

#include "output/reading.h"

typedef struct {
    GString *failed_as_marked, *skipped; /* Each name is added with a newline after it. */
    bool hides_passes;                   /* A run counted passes, and named none. */
} LitTally;

/* Returns a Reading of lit's part in a job's log, which fills in the tally as it is fed. */
Reading *lit_reading_new(LitTally *tally);
