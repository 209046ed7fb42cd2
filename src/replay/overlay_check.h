/* Confirms that tests on an overlay loaded the rebuilt libraries, and no other copy. It
 * is private to src/replay/. */
#pragma once

#include "runner/runner.h"

typedef struct {
    const Bench *bench;
    const GPtrArray *tests;
    bool edit_is_in_libraries; /* The user edited code, and neither a header nor a test. */
    char *directory;           /* for the records; NULL if there is nothing to confirm */
    GStrv variables;           /* These ask for the records, and must reach the tests. */
} OverlayCheck;

bool overlay_check_start(OverlayCheck *check, const Sources *sources, const Bench *bench,
                         const GPtrArray *tests, GError **error);

/* Adds to the result what the tests loaded, and takes back a verdict that the change may have had
 * no part in. */
void overlay_check_conclude(const OverlayCheck *check, Result *result);

void overlay_check_clear(OverlayCheck *check);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OverlayCheck, overlay_check_clear)
