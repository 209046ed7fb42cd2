/* What only intel/llvm's suites and scripts print. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* How the end-to-end suite says that a runner has lost its device. outage.c describes the groups.
 */
#define SYCL_NAMED_DEVICE_IS_LOST                                                                  \
    "(?:error|fatal): (Cannot detect device \\w+|Cannot find devices)(?: sizes)? (?:for|under) (\\S+)"
#define SYCL_DEVICE_IS_LOST "(?:error|fatal): (No sycl devices selected|Cannot detect architecture)"

/* Returns the lit test that a source file or a temporary file belongs to, or NULL. */
char *intel_llvm_test_of_path(const char *path);

/* A SYCL-CTS job names each binary before it starts and gives its exit code after it, and then
 * lists both for those that failed. Returns false for other lines, and else sets one or both. */
bool intel_llvm_read_binary(const char *text, char **program, char **exit_code);
