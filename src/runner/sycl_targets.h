/* Settles which vendors' devices a build-only pass of intel/llvm's end-to-end suite
 * compiles for. CI compiles for all of them, and this machine may lack their SDKs. */
#pragma once

#include "runner/bench.h"

/* Sets `sycl_build_targets` to those that can be built here. Returns false if any was left out,
 * which casts this doubt on a test that compiles. */
bool sycl_targets_adapt(const Bench *bench, GStrv *params);
#define SYCL_TARGETS_LEFT_OUT "it was not built for the targets whose SDK is missing"

/* The same before a run-only pass that has `run_params`. Like a job that builds and runs in one
 * pass, it builds only for the devices that will run the tests, unless the user named targets. */
void sycl_targets_narrow(const Bench *bench, char *const *run_params, GStrv *params);

/* Tells whether a build-only pass with these parameters compiled for the bench's device. */
bool sycl_targets_include_device(const Bench *bench, char *const *params);
