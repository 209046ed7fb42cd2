/* A bundle is a directory that reproduces a failure with nothing but a toolchain: the test, the
 * files that it needs, run.sh, and a README for whoever receives it. This module makes one. */
#pragma once

#include "bundle/order.h"
#include "recipe/overrides.h"

/* Replays the recipe's first failure, and bundles it if it reproduces. The directory appears only
 * once its script has been seen to show the same failure. */
Bundle *bundle_make(const Recipe *recipe, const Overrides *overrides, const BundleOrder *order,
                    GError **error);
