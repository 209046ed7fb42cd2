/* From what the user gave as a LOG to a job. */
#pragma once

#include "fetch/link.h"
#include "job/job.h"

typedef struct {
    const char *log;       /* a URL, a file or "-" */
    const char *build_log; /* one of those too, or NULL when it is to be looked for */
    const char *job;       /* the value of --job, or NULL */
    const char *copy;      /* a file with the text of `log`, if that has been read already */
} JobRequest;

Job *job_load(const JobRequest *request, GError **error);

/* Returns NULL for a file, even for one that is named like a URL. */
Link *job_link_of(const char *given);
