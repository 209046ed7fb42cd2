/* Quarantine is a patch that disables tests where results show that they fail, and nowhere else. */
#pragma once

#include "study/comparison.h"

/* What became of one test. */
typedef struct {
    char *test, *path;
    char *directive, *condition;
    char *refusal; /* why the test has no patch, or NULL */
    GStrv notes;
} QuarantinedTest;
SCHEMA_DECLARE(QuarantinedTest, quarantined_test)

typedef struct {
    char *patch;
    GPtrArray *tests;
} Quarantine;
SCHEMA_DECLARE(Quarantine, quarantine)

/* Returns the URL or the internal id, in a form that upstream's checks accept. */
char *quarantine_tracker(const char *typed, const char *repository, GError **error);

/* clone is that of --source, or NULL to patch the commit that the results tested. */
Quarantine *quarantine_make(const Comparison *results, const char *tracker, const char *clone,
                            GError **error);
