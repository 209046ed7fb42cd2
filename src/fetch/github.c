#include "fetch/github.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"

#include <stdio.h>

#define MOST_RATE_WAITS 2
#define LONGEST_RATE_WAIT 60
#define MOST_PAGES 50

static const char token_remedy[] =
    "set GITHUB_TOKEN to a token that can read Actions, or run `gh auth login`";

static char *address_from(const char *variable)
{
    const char *value = g_getenv(variable);
    return value && *value ? pattern_replace("/+$", value, "") : NULL;
}

const char *github_server(void)
{
    static char *server;
    if (!server)
        server = address_from("GITHUB_SERVER_URL");
    return text_or(server, "https://github.com");
}

const char *github_api(void)
{
    static char *api;
    if (!api)
        api = address_from("GITHUB_API_URL");
    if (!api && !text_equal(github_server(), "https://github.com"))
        api = g_strconcat(github_server(), "/api/v3", NULL);
    return text_or(api, "https://api.github.com");
}

static char *find_token(void)
{
    STRV_EACH (name, WORDS("GITHUB_TOKEN", "GH_TOKEN"))
        if (*text_or(g_getenv(*name), ""))
            return text_first_line(g_getenv(*name));
    /* Ask for the API's own host, so that no other server gets github.com's token. */
    g_autofree char *host = pattern_capture("^\\w+://(?:api\\.)?([^/]+)", github_api());
    char *token =
        host ? process_output(&(Command){.argv = WORDS("gh", "auth", "token", "--hostname", host),
                                         .timeout = 10,
                                         .spare_daemons = true},
                              NULL)
             : NULL;
    return token ? token : g_strdup("");
}

static const char *token(void)
{
    static char *found;
    if (!found)
        found = find_token();
    return found;
}

bool github_has_token(void)
{
    return *token();
}

static bool is_api(const char *url)
{
    const char *path = text_after(url, github_api());
    return path && *path == '/';
}

/* Seconds until the rate limit lifts; negative when the response is not about one. */
static gint64 rate_limit_wait(const Response *response)
{
    const char *retry = map_get(response->headers, "retry-after");
    const char *reset = map_get(response->headers, "x-ratelimit-reset");
    if (response->status != 403 && response->status != 429)
        return -1;
    if (retry)
        return MAX(g_ascii_strtoll(retry, NULL, 10), 0);
    if (reset && text_equal(map_get(response->headers, "x-ratelimit-remaining"), "0"))
        return MAX(g_ascii_strtoll(reset, NULL, 10) - g_get_real_time() / G_USEC_PER_SEC, 1);
    return response->status == 429 || text_has_nocase(response->body->str, "rate limit")
               ? LONGEST_RATE_WAIT
               : -1;
}

static bool explain_refusal(const Response *response, const char *url, GError **error)
{
    g_autofree char *shown = url_for_display(url);
    bool from_api = is_api(url) && !response->redirected;
    bool denied = response->status == 401 || response->status == 403;
    if (rate_limit_wait(response) >= 0) {
        g_autofree char *wait = text_duration((double)rate_limit_wait(response));
        return fail(
            error, ERROR_RATE_LIMIT, "the server's rate limit is used up; try again in %s%s", wait,
            from_api && !github_has_token() ? ", or set GITHUB_TOKEN for a higher limit" : "");
    }
    if (denied && from_api && !github_has_token())
        return fail(error, ERROR_NO_TOKEN,
                    "GitHub wants a token for logs and artifacts, even of public repositories; %s",
                    token_remedy);
    if (denied && from_api)
        return fail(error, ERROR_BAD_TOKEN, "GitHub rejected the token (HTTP %ld); %s",
                    response->status, token_remedy);
    if (denied)
        return fail(
            error, ERROR_WEB_PAGE,
            "%s needs a login, or its signature has run out (HTTP %ld); save the log from a browser and give its file",
            shown, response->status);
    if (response->status == 410)
        return fail(
            error, ERROR_EXPIRED,
            "%s has expired (HTTP 410): GitHub keeps logs for 90 days; re-run the job, or give a saved copy",
            shown);
    if (response->status == 404)
        return fail(error, ERROR_NOT_FOUND, "%s was not found (HTTP 404); check the address%s",
                    shown, from_api ? ", and that the token can see the repository" : "");
    return fail(error, ERROR_NETWORK, "%s answered HTTP %ld; try again later", shown,
                response->status);
}

static Response *fetch(Request request, GError **error)
{
    g_auto(GStrv) headers = NULL;
    if (is_api(request.url)) {
        strv_extend(&headers, WORDS("Accept: application/vnd.github+json",
                                    "X-GitHub-Api-Version: 2022-11-28"));
        if (github_has_token())
            strv_addf(&headers, "Authorization: Bearer %s", token());
    }
    request.headers = headers;
    for (int waits = 0;; waits++) {
        g_autoptr(Response) response = http_get(&request, error);
        if (!response || response->status / 100 == 2)
            return g_steal_pointer(&response);
        gint64 wait = rate_limit_wait(response);
        if (wait < 0 || wait > LONGEST_RATE_WAIT || waits == MOST_RATE_WAITS) {
            explain_refusal(response, request.url, error);
            return NULL;
        }
        ui_note("rate limited; waiting %" G_GINT64_FORMAT " s", wait);
        if (!interrupt_sleep((double)wait, error))
            return NULL;
    }
}

static bool is_unreachable(const GError *error)
{
    return error_is(error, ERROR_NETWORK) || error_is(error, ERROR_RATE_LIMIT);
}

static char *cached_file(const char *url)
{
    g_autofree char *digest = text_digest(url);
    return cache_path("logs", digest);
}

/* A page is {body, next}. */
static json_t *get_page(const char *url, GError **error)
{
    g_autofree char *file = cached_file(url);
    g_autoptr(GError) problem = NULL;
    g_autoptr(Response) response = fetch((Request){.url = url}, &problem);
    if (!response) {
        json_t *earlier = is_unreachable(problem) ? json_load_file(file, 0, NULL) : NULL;
        if (!earlier)
            fail_with(error, &problem);
        return earlier;
    }
    json_t *body = json_loadb(response->body->str, response->body->len, 0, NULL);
    if (!body) {
        fail(
            error, ERROR_WEB_PAGE,
            "%s answered with a web page, perhaps a proxy's login, and not JSON; log in there, or check GITHUB_API_URL",
            github_api());
        return NULL;
    }
    g_autofree char *next =
        pattern_capture("<([^>]+)>; *rel=\"next\"", map_get(response->headers, "link"));
    json_t *page = json_pack("{s:o, s:o}", "body", body, "next", json_text(next));
    g_autofree char *text = json_dumps(page, JSON_COMPACT);
    file_write(file, text, NULL); /* only a later, offline look would miss it */
    return page;
}

json_t *github_get(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *url = g_strconcat(github_api(), "/repos/", path, NULL);
    g_autoptr(json_t) page = get_page(url, error);
    return json_incref(json_object_get(page, "body"));
}

json_t *github_list(const char *path, const char *key,
                    bool (*enough)(const json_t *item, const void *data), const void *data,
                    GError **error)
{
    g_autoptr(json_t) all = json_array();
    g_autofree char *url = g_strconcat(github_api(), "/repos/", path, strchr(path, '?') ? "&" : "?",
                                       "per_page=100", NULL);
    for (int pages = 0; url && is_api(url) && pages < MOST_PAGES; pages++) {
        g_autoptr(json_t) page = get_page(url, error);
        if (!page)
            return NULL;
        json_t *body = json_object_get(page, "body");
        json_array_extend(all, key ? json_object_get(body, key) : body);
        if (enough && enough(json_array_get(all, json_array_size(all) - 1), data))
            break;
        text_set(&url, json_text_at(page, "next"));
    }
    return g_steal_pointer(&all);
}

bool github_download(const Request *request, GError **error)
{
    g_autoptr(Response) response = fetch(*request, error);
    return response;
}

/* The file appears only when it is whole. */
static bool download_log(const char *url, const char *file, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(file);
    g_autofree char *partial = g_strconcat(file, ".part", NULL);
    g_autoptr(Lock) lock = lock_take(file, LOCK_EXCLUSIVE, error);
    bool whole = lock && directory_make(directory, error) &&
                 github_download(&(Request){.url = url,
                                            .path = partial,
                                            .limit = LIMIT_LOG_BYTES,
                                            .label = "fetching the log"},
                                 error) &&
                 (rename(partial, file) == 0 || fail_errno(error, "cannot write '%s'", file));
    if (lock && !whole)
        remove(partial);
    return whole;
}

char *github_job_log(const char *repository, const json_t *job, GError **error)
{
    const char *status = text_or(json_text_at(job, "status"), "completed");
    if (!text_equal(status, "completed")) {
        fail(error, ERROR_RUNNING,
             "the job '%s' is still running (%s); GitHub gives its log when it has finished",
             text_or(json_text_at(job, "name"), "?"), status);
        return NULL;
    }
    g_autofree char *url =
        g_strdup_printf("%s/repos/%s/actions/jobs/%" JSON_INTEGER_FORMAT "/logs", github_api(),
                        repository, json_integer_value(json_object_get(job, "id")));
    g_autofree char *file = cached_file(url);
    return file_exists(file) || download_log(url, file, error) ? g_steal_pointer(&file) : NULL;
}

char *plain_log(const char *url, GError **error)
{
    g_autofree char *file = cached_file(url);
    g_autoptr(GError) problem = NULL;
    if (download_log(url, file, &problem))
        return g_steal_pointer(&file);
    if (!is_unreachable(problem) || !file_exists(file)) {
        fail_with(error, &problem);
        return NULL;
    }
    ui_note("the server cannot be reached; reading the copy fetched earlier");
    return g_steal_pointer(&file);
}
