/* Sets up what intel/llvm's images leave to their entry point, which cirepro bypasses
 * as GitHub Actions does. */
#pragma once

#include "exec/context.h"

/* Adds oneTBB to the library path, without which Intel's OpenCL CPU runtime lists no device. It
 * does nothing outside a container. */
void intel_llvm_image_add_tbb(const Context *context, GStrv *environment);
