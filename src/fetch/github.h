/* This module asks GitHub's REST API, and keeps its answers and logs in the cache.
 * Every path that it takes starts after /repos/. */
#pragma once

#include "base/schema.h"
#include "fetch/http.h"

/* These are the base addresses of the configured server, without a final slash. */
const char *github_server(void);
const char *github_api(void);

bool github_has_token(void);

/* Returns one answer. When GitHub cannot be reached, the one that it gave last time serves. */
json_t *github_get(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the items of all the pages of a list, each once. GitHub promises no order, so a caller
 * that needs one must sort. key names the list in a page, or is NULL when the page is the list. */
json_t *github_list(const char *path, const char *key, GError **error);

/* Does the same, but fetches no further page once it has enough items. */
json_t *github_list_first(const char *path, const char *key, size_t enough, GError **error);

/* Returns the issues of a repository that best match a phrase. */
json_t *github_search_issues(const char *repository, const char *phrase, GError **error);

/* From now on, a rate limit that would lift after this moment of clock_seconds is an error at once.
 */
void github_wait_no_later_than(double moment);

/* Fetches request->url into request->path, with the token if the URL is the API's. */
bool github_download(const HttpRequest *request, GError **error);

/* Returns the cached file with the log of a finished job. */
char *github_job_log(const char *repository, gint64 job, GError **error);

/* Returns a file with the text at any URL. When the server cannot be reached, the copy that was
 * fetched last serves. */
char *plain_log(const char *url, GError **error);
