/* Holds what is particular to intel/llvm's end-to-end suite, sycl/test-e2e: the
 * parameters of its lit configuration in each era, and its own small CMake project. */
#pragma once

#include "runner/lit_suite_value.h"

/* Sets the parameters that describe this machine's devices, SDKs and checker. */
bool sycl_e2e_adapt_params(const Bench *bench, LitSuite *suite, GError **error);

/* Configures the suite against the toolchain, and sets its directory and lock. */
bool sycl_e2e_open(const Bench *bench, LitSuite *suite, GError **error);
