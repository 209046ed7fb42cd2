/* A bundle is a directory that reproduces a failure with nothing but a toolchain: the test, the
 * files that it needs, run.sh, and a README for whoever receives it. */
#pragma once

#include "bundle/reduce.h"
#include "recipe/overrides.h"

typedef struct {
    const char *directory; /* absent or empty */
    bool reduce;
    ReductionOptions reduction;
} BundleRequest;

typedef struct {
    char *directory;
    char *test, *signature;
    GStrv files;
    gint64 original_bytes, reduced_bytes; /* of the test; 0 without a reduction */
} Bundle;
SCHEMA_DECLARE(Bundle, bundle)

/* Replays the recipe's first failure, and bundles it if it reproduces. The directory appears only
 * once its script has been seen to show the same failure. */
Bundle *bundle_make(const Recipe *recipe, const Overrides *overrides, const BundleRequest *request,
                    GError **error);
