/* A bundle is a directory that reproduces a failure without cirepro: run.sh, a README for whoever
 * receives it, and either a lit test with its files or the commit that builds a googletest case. */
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
    char *commit; /* which run.sh fetches and builds, if the test is a googletest case */
    bool needs_toolchain;
    gint64 original_bytes, reduced_bytes; /* of the test; 0 without a reduction */
} Bundle;
SCHEMA_DECLARE(Bundle, bundle)

/* Replays the recipe's first failure, and bundles it if it reproduces. The directory appears only
 * once its script has been seen to show the same failure. */
Bundle *bundle_make(const Recipe *recipe, const Overrides *overrides, const BundleRequest *request,
                    GError **error);
