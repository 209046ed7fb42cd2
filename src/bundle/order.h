/* These are what the user asks of `cirepro bundle`, and what it answers. */
#pragma once

#include "bundle/reduce.h"

typedef struct {
    const char *directory; /* It must be absent or empty. */
    bool reduce;
    ReductionTerms terms;
} BundleOrder;

typedef struct {
    char *directory;
    char *test, *signature;
    GStrv files;
    gint64 original_bytes, reduced_bytes; /* These sizes of the test are 0 without a reduction. */
} Bundle;
SCHEMA_DECLARE(Bundle, bundle)
