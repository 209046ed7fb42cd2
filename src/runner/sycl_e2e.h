/* Knows the parameters of intel/llvm's end-to-end suite, sycl/test-e2e, in each era. */
#pragma once

#include "runner/bench.h"

/* Tells lit of this machine's devices, SDKs and checker, and of the tests' variables. */
bool sycl_e2e_adapt(const Bench *bench, GStrv *params, GStrv *environment, GError **error);
