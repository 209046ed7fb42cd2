/* These patterns are what the lit configuration of intel/llvm's end-to-end suite says when a runner
 * has lost its device. outage.c describes their groups. */
#pragma once

#define SYCL_NAMED_DEVICE_IS_LOST                                                                  \
    "(?:error|fatal): (Cannot detect device \\w+|Cannot find devices)(?: sizes)? (?:for|under) (\\S+)"
#define SYCL_DEVICE_IS_LOST "(?:error|fatal): (No sycl devices selected|Cannot detect architecture)"
