/* This module turns what the user gave as a LOG into a job. */
#pragma once

#include "job/job.h"

typedef struct {
    const char *log;       /* This is a URL, a file or "-". */
    const char *build_log; /* This is one of those too, or NULL when it is to be looked for. */
    const char *job;       /* This is the value of --job, or NULL. */
} JobRequest;

Job *job_load(const JobRequest *request, GError **error);
