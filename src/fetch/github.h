/* GitHub's REST API, whose answers and logs are kept in the cache.
 * Every path starts after /repos/. */
#pragma once

#include "base/files.h"
#include "base/schema.h"
#include "fetch/http.h"

/* The base addresses of the configured server, without a final slash. */
const char *github_server(void);
const char *github_api(void);

bool github_has_token(void);

/* Returns one answer. When GitHub cannot be reached, or has deleted the run that it is about, the
 * one that it gave last time serves. */
json_t *github_get(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the json_t items of a list, each once, and fetches no further page once it has enough.
 * GitHub promises no order. key names the list in a page, or is NULL when the page is the list. */
#define ALL_ITEMS G_MAXSIZE
GPtrArray *github_list(const char *key, size_t enough, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Returns the issues of a repository that best match a phrase. */
json_t *github_search_issues(const char *repository, const char *phrase, GError **error);

/* Says why an answer from the cache has stood in for GitHub's, or is NULL if none has. */
const char *github_stale_reason(void);

/* Applies to every later request, and to the waits for a rate limit. */
void github_set_deadline(HttpDeadline deadline);

/* Marks a folder of the cache as used, and keeps `cache prune` from it. It may return NULL. */
Lock *github_hold_cache(const char *folder);

/* Fetches request->url into request->path, with the token if the URL is the API's. */
bool github_download(const HttpRequest *request, GError **error);

/* These return a file in the cache's folder "logs", which the caller should hold: with the log of a
 * finished job, or with the text at any URL. When that cannot be had, the last copy serves. */
char *github_job_log(const char *repository, gint64 job, GError **error);
char *plain_log(const char *url, GError **error);

/* Whether a file holds a job's log to its end. A transfer may be cut short, or be a proxy's text,
 * and still look like a success. */
bool github_log_is_whole(const char *file);
