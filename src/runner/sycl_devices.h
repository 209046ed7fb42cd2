/* intel/llvm's end-to-end suite repeats each RUN line on every device of a list, with one binary
 * and one set of temporary files. The list also decides a test's features, and turns an expected
 * failure into a skip. This module therefore finds CI's whole list on this machine. */
#pragma once

#include "runner/bench.h"

/* Returns the Devices to give lit, in CI's order. The bench's own device is always among them.
 * One of CI's that is missing here is a doubt. */
GPtrArray *sycl_devices_choose(const Bench *bench, GError **error);

/* Says so if a test failed on another device of the list than the bench's own. Where the user asked
 * about that one device, such a failure is no answer. */
void sycl_devices_review(const Bench *bench, Observation *seen);
