/* A step with `continue-on-error` logs its failure like any other, but the job's is elsewhere. */
#pragma once

#include "job/job.h"

/* Takes such failures out of a job in which several steps failed, if the workflow is to be had from
 * the server or the clone, which may be NULL. If none is left, the first script that failed for no
 * known reason becomes the failure. It fails if it took failures out and has no such script. */
bool excused_failures_remove(Job *job, const char *clone, GError **error);
