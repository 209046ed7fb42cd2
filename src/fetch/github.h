/* GitHub's REST API. Paths start after /repos/. Each refusal has its own error and remedy. */
#pragma once

#include "base/schema.h"
#include "fetch/http.h"

const char *github_server(void);
const char *github_api(void);
bool github_has_token(void);

/* Answers are cached, and the cached one serves when GitHub cannot be reached. */
json_t *github_get(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* All the pages of a list, as one array. key names the list in a page; NULL if it is the page.
 * With `enough`, no page is fetched after one whose last item satisfies it. */
json_t *github_list(const char *path, const char *key,
                    bool (*enough)(const json_t *item, const void *data), const void *data,
                    GError **error);

/* Fetches request->url into request->path, with the token if the URL is the API's. */
bool github_download(const Request *request, GError **error);

/* The cached file with a finished job's log. */
char *github_job_log(const char *repository, const json_t *job, GError **error);

/* The file with the text of any URL; the last copy, when the server cannot be reached. */
char *plain_log(const char *url, GError **error);
