/* The jobs of a failed job's own run in which its test passed. */
#pragma once

#include "job/job.h"

/* Returns Jobs, as many as can be read in a short while. They are only a hint, so there is no
 * error. The address is a recipe's origin, and may be NULL. */
GPtrArray *green_jobs_find(const char *url, const Failure *failure);
