/* What people write about a failure: an issue, or a text that was pasted. Such a
 * write-up shows a little of the failure, and often links to the job that shows it all. */
#pragma once

#include "fetch/link.h"
#include "log/log.h"

typedef struct {
    Link *link;   /* the job that it is about; NULL when no link fits */
    bool has_log; /* The job's own log can be read, and shows the same failure. */
} CitedJob;

/* A stranger's text may lead to nothing but a job on the configured server. Returns NULL for any
 * other address. */
Link *link_to_job(const char *url);

/* Returns the facts in an issue, or in the comment on it that the link names. Returns NULL and sets
 * *is_pull instead of an error when the number is that of a pull request. */
Log *writeup_read_issue(const Link *link, bool *is_pull, GError **error);

/* Finds the job that a text links to, on the configured server. The caller owns cited->link. It
 * fails only when it is interrupted, or when the text shows nothing but a link that cannot be read.
 */
bool writeup_find_job(const Log *text, CitedJob *cited, GError **error);

/* Returns the address of a run, if the text links to one and to no job. It is not followed, since
 * it does not say which job is meant. */
const char *writeup_linked_run(const Log *text);
