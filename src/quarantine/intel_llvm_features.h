/* The features that intel/llvm's sycl/test-e2e/lit.cfg.py gives a place where tests run.
 */
#pragma once

#include "device/device.h"
#include "quarantine/lit_condition.h"

/* The E2E suite has had this file since CI began to compile its tests on one machine and to run
 * them on another. The features for build targets and modes came with it. */
#define E2E_SPLIT_MODE_FILE "E2EExpr.py"

typedef enum {
    FEATURES_OF_SYSTEM, /* any lit suite */
    FEATURES_OF_DEVICE, /* the E2E suite before it was split */
    FEATURES_OF_RUN,    /* the split suite, for a test that compiles */
    FEATURES_OF_BUILD,  /* the split suite, for a test that does not */
} FeatureSet;

/* os may be NULL, and parameters are lit's. */
LitSetting *intel_llvm_features(FeatureSet set, const char *os, const Device *device,
                                char *const *parameters);
