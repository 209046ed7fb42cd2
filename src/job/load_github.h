/* This module finds the failed job behind a GitHub address, and the sibling that built its
 * toolchain. */
#pragma once

#include "fetch/link.h"
#include "job/job.h"

/* Loads the job behind the address of a job, run, pull request or commit. It owns build_log, and
 * looks for one only when that is NULL and the job is not wanted `alone`. */
Job *job_load_from_github(const Link *link, const char *name, Log *build_log, bool alone,
                          GError **error);

/* Makes a job of a text about it and of what GitHub still knows, for when its log is gone. It owns
 * both logs, and build_log may be NULL. */
Job *job_from_writeup(const Link *link, Log *text, Log *build_log);

/* Tells whether the candidate uploaded the toolchain that the log's job used. */
bool job_built_for(const Log *candidate, const Log *log);
