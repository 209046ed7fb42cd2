/* From what the user gave to a job. */
#pragma once

#include "fetch/link.h"
#include "job/job.h"

typedef struct {
    const char *log;       /* a URL, a file or "-" */
    const char *build_log; /* likewise; NULL: look for it */
    const char *job;       /* --job */
} JobRequest;

Job *job_load(const JobRequest *request, GError **error);

/* The GitHub side of job_load. It owns build_log, and looks for one only when that is NULL and
 * the job is not wanted `alone`. */
Job *job_load_from_github(const Link *link, const char *name, Log *build_log, bool alone,
                          GError **error);

/* Whether the candidate uploaded the toolchain that the log's job used. */
bool job_built_for(const Log *candidate, const Log *log);
