/* A workflow for pull requests never runs on the branch, so its jobs have no past of their own
 * there. This module finds their kin: the jobs of the branch that do the same work. */
#pragma once

#include "job/red_jobs.h"
#include "job/series.h"

/* Returns the Series of the job itself, in up to `most` runs. */
Series kin_own_series(Records *records, const RedJob *red, guint most);

/* Returns the Series of its kin. They are the jobs of its name in other workflows or, failing that,
 * those that ask for the same kind of runner. */
GArray *kin_series(Records *records, const RedJob *red, guint most);
