#include "fetch/github.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

#define HTTP_NOT_MODIFIED 304
#define LONGEST_PHRASE 256
#define MOST_PAGES 50
#define MOST_WAITS 2
#define LONGEST_FIRST_WAIT 60 /* seconds */
#define USUAL_WAIT 60         /* seconds; GitHub asks for this when it names no time */
#define LAST_LINE_BYTES 4096
#define RUNS_EXPIRE "GitHub deletes a run after 90 days at most"

static HttpDeadline current_deadline;
static char *stale_reason;

static char *address_from(const char *variable)
{
    const char *value = g_getenv(variable);
    if (!value || !*value)
        return NULL;
    return pattern_replace("/+$", value, "");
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

/* gh is asked about the API's own host, so that no other server gets github.com's token. */
static char *token_from_gh(void)
{
    g_autofree char *host = pattern_capture("^\\w+://(?:api\\.)?([^/]+)", github_api());
    if (!host)
        return NULL;
    Command command = {.argv = WORDS("gh", "auth", "token", "--hostname", host),
                       .timeout = 10,
                       .spare_daemons = true};
    return process_output(&command, NULL);
}

static char *find_token(void)
{
    STRV_EACH (name, WORDS("GITHUB_TOKEN", "GH_TOKEN"))
        if (*text_or(g_getenv(*name), ""))
            return text_first_line(g_getenv(*name));
    g_autofree char *from_gh = token_from_gh();
    return g_strdup(text_or(from_gh, ""));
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

/* A primary limit is an hourly allowance that returns at a stated time. A secondary limit is
 * GitHub's answer to requests that come too fast. */
typedef struct {
    enum { RATE_NOT_LIMITED, RATE_PRIMARY, RATE_SECONDARY } kind;
    gint64 seconds;
} RateLimit;

static RateLimit rate_limit_of(const HttpResponse *response)
{
    if (response->status != 403 && response->status != 429)
        return (RateLimit){RATE_NOT_LIMITED, 0};

    const char *retry_after = map_get(response->headers, "retry-after");
    if (retry_after)
        return (RateLimit){RATE_SECONDARY, MAX(g_ascii_strtoll(retry_after, NULL, 10), 1)};

    const char *reset = map_get(response->headers, "x-ratelimit-reset");
    if (reset && text_equal(map_get(response->headers, "x-ratelimit-remaining"), "0")) {
        gint64 now = g_get_real_time() / G_USEC_PER_SEC;
        return (RateLimit){RATE_PRIMARY, MAX(g_ascii_strtoll(reset, NULL, 10), now + 1) - now};
    }

    /* Only its message tells such a 403 from one that is about the token. */
    if (response->status == 429 || text_has_nocase(response->body->str, "rate limit"))
        return (RateLimit){RATE_SECONDARY, USUAL_WAIT};
    return (RateLimit){RATE_NOT_LIMITED, 0};
}

/* Returns the seconds to wait before asking again, given how often this request has waited
 * already. The result is negative when the request should not be repeated. */
static gint64 refusal_wait(const HttpResponse *response, int earlier_waits)
{
    RateLimit limit = rate_limit_of(response);
    if (limit.kind == RATE_NOT_LIMITED || limit.seconds > LONGEST_FIRST_WAIT ||
        earlier_waits >= MOST_WAITS)
        return -1;
    /* GitHub may ban a client that does not double its wait each time it meets this limit. */
    if (limit.kind == RATE_SECONDARY)
        return limit.seconds << earlier_waits;
    return limit.seconds;
}

static bool explain_denial(long status, const char *reason, GError **error)
{
    static const char remedy[] =
        "set GITHUB_TOKEN to a token that can read Actions, or run `gh auth login`";
    if (github_has_token())
        return fail(error, ERROR_BAD_TOKEN, "GitHub rejected the token (HTTP %ld: %s); %s", status,
                    reason, remedy);
    return fail(error, ERROR_NO_TOKEN,
                "GitHub wants a token for logs and artifacts, even of public repositories "
                "(HTTP %ld: %s); %s",
                status, reason, remedy);
}

/* The remedy depends on who refused, and on whether they were shown a token. */
static bool explain_refusal(const HttpResponse *response, const char *url, GError **error)
{
    bool by_api = is_api(url) && !response->left_origin;
    RateLimit limit = rate_limit_of(response);
    if (limit.kind != RATE_NOT_LIMITED) {
        g_autofree char *wait = text_duration((double)limit.seconds);
        return fail(
            error, ERROR_RATE_LIMIT, "the server's rate limit is used up; try again in %s%s", wait,
            by_api && !github_has_token() ? ", or set GITHUB_TOKEN for a higher limit" : "");
    }

    g_autofree char *address = url_for_display(url);
    g_autoptr(json_t) body = json_loadb(response->body->str, response->body->len, 0, NULL);
    g_autofree char *reason = text_shorten(
        text_or(json_text_at(body, "message"), "it gave no reason"), LIMIT_MESSAGE_CHARS);
    switch (response->status) {
    case 401:
    case 403:
        if (by_api)
            return explain_denial(response->status, reason, error);
        return fail(error, ERROR_WEB_PAGE,
                    "%s needs a login, or its signature has run out (HTTP %ld); "
                    "save the log from a browser and give its file",
                    address, response->status);
    case 404:
        return fail(error, ERROR_NOT_FOUND, "%s was not found (HTTP 404); check the address%s",
                    address, by_api ? ", and that the token can see the repository" : "");
    case 410:
        return fail(error, ERROR_EXPIRED, "%s has expired or was deleted (HTTP 410)", address);
    case 422: /* GitHub's answer about what it does not have, such as an unknown commit */
        return fail(error, ERROR_NOT_FOUND, "%s was refused (HTTP 422): %s", address, reason);
    default:
        return fail(error, ERROR_NETWORK, "%s answered HTTP %ld; try again later", address,
                    response->status);
    }
}

void github_set_deadline(HttpDeadline deadline)
{
    current_deadline = deadline;
}

static bool can_wait(gint64 seconds)
{
    return seconds >= 0 && (current_deadline.moment <= 0 ||
                            clock_seconds() + (double)seconds < current_deadline.moment);
}

static bool is_answer(const HttpResponse *response)
{
    return response->status / 100 == 2 || response->status == HTTP_NOT_MODIFIED;
}

/* Returns only a successful response. A brief rate limit is waited out. */
static HttpResponse *fetch(HttpRequest request, GError **error)
{
    g_auto(GStrv) headers = g_strdupv((GStrv)request.headers);
    if (is_api(request.url)) {
        strv_extend(&headers, WORDS("Accept: application/vnd.github+json",
                                    "X-GitHub-Api-Version: 2022-11-28"));
        if (github_has_token())
            strv_addf(&headers, "Authorization: Bearer %s", token());
    }
    request.headers = headers;
    for (int waits = 0;; waits++) {
        request.deadline = current_deadline;
        g_autoptr(HttpResponse) response = http_get(&request, error);
        /* A server that has let the deadline go by gets no more grace. */
        if (!response && !http_deadline_check(current_deadline, NULL))
            current_deadline.grace = 0;
        if (!response || is_answer(response))
            return g_steal_pointer(&response);
        gint64 wait = refusal_wait(response, waits);
        if (!can_wait(wait)) {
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
    return error_is(error, ERROR_NETWORK) || error_is(error, ERROR_RATE_LIMIT) ||
           error_is(error, ERROR_UNANSWERED);
}

static bool is_gone(const GError *error)
{
    return error_is(error, ERROR_NOT_FOUND) || error_is(error, ERROR_EXPIRED);
}

Lock *github_hold_cache(const char *folder)
{
    g_autofree char *path = cache_path(folder);
    Lock *lock = lock_take(path, LOCK_SHARED, NULL);
    g_utime(path, NULL);
    return lock;
}

const char *github_stale_reason(void)
{
    return stale_reason;
}

static void note_stale(const char *reason)
{
    if (!stale_reason)
        ui_note("using GitHub's earlier answers, which may be out of date: %s", reason);
    text_set_if_unknown(&stale_reason, reason);
}

static char *cached_file(const char *url)
{
    g_autofree char *digest = text_digest(url);
    return cache_path("logs", digest);
}

/* A page is an object with the answer as its "body", the address of the "next" page, and the "etag"
 * by which GitHub can tell whether it has changed. */
static json_t *page_from(const HttpResponse *response, GError **error)
{
    json_t *body = json_loadb(response->body->str, response->body->len, 0, NULL);
    if (!body) {
        fail(error, ERROR_WEB_PAGE,
             "%s answered with a web page, perhaps a proxy's login, and not JSON; "
             "log in there, or check GITHUB_API_URL",
             github_api());
        return NULL;
    }
    g_autofree char *next =
        pattern_capture("<([^>]+)>; *rel=\"next\"", map_get(response->headers, "link"));
    return json_pack("{s:o, s:o, s:o}", "body", body, "next", json_text(next), "etag",
                     json_text(map_get(response->headers, "etag")));
}

static json_t *get_page(const char *url, GError **error)
{
    g_autofree char *file = cached_file(url);
    g_autoptr(json_t) earlier = json_load_file(file, 0, NULL);
    /* An answer of "not modified" does not count against the rate limit. */
    g_auto(GStrv) conditions = NULL;
    if (json_text_at(earlier, "etag"))
        strv_addf(&conditions, "If-None-Match: %s", json_text_at(earlier, "etag"));
    g_autoptr(GError) problem = NULL;
    g_autoptr(HttpResponse) response =
        fetch((HttpRequest){.url = url, .headers = conditions}, &problem);
    if (earlier && response && response->status == HTTP_NOT_MODIFIED)
        return g_steal_pointer(&earlier);
    bool may_have_expired =
        is_gone(problem) &&
        pattern_match("/(?:actions/runs|actions/jobs|check-runs)/\\d", url, NULL);
    if (earlier && (may_have_expired || is_unreachable(problem))) {
        note_stale(may_have_expired ? "the run has expired; " RUNS_EXPIRE : problem->message);
        return g_steal_pointer(&earlier);
    }
    if (may_have_expired)
        text_take(&problem->message,
                  g_strconcat(problem->message, "; or the run has expired, as " RUNS_EXPIRE, NULL));
    if (!response) {
        fail_with(error, &problem);
        return NULL;
    }
    json_t *page = page_from(response, error);
    if (!page)
        return NULL;
    /* A failure to write is ignored, because only a later look without a network would miss it. */
    g_autofree char *text = json_dumps(page, JSON_COMPACT);
    file_write(file, text, NULL);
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

/* A list that grows while it is read pushes items onto the next page, where they appear again. */
static void add_new_items(GPtrArray *all, const json_t *items, GHashTable *seen_ids)
{
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (items, index, item) {
        gint64 id = json_number_at(item, "id");
        if (id == 0 || g_hash_table_add(seen_ids, g_memdup2(&id, sizeof id)))
            g_ptr_array_add(all, json_incref(item));
    }
}

GPtrArray *github_list(const char *key, size_t enough, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)json_decref);
    g_autoptr(GHashTable) seen_ids =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    const char *separator = strchr(path, '?') ? "&" : "?";
    g_autofree char *url =
        g_strconcat(github_api(), "/repos/", path, separator, "per_page=100", NULL);
    for (int pages = 0; url && is_api(url) && pages < MOST_PAGES; pages++) {
        g_autoptr(GError) problem = NULL;
        g_autoptr(json_t) page = get_page(url, &problem);
        /* GitHub refuses the pages past its own ceiling, although it links to them. */
        if (pages > 0 && error_is(problem, ERROR_NOT_FOUND))
            break;
        if (!page) {
            fail_with(error, &problem);
            return NULL;
        }
        const json_t *items = json_object_get(page, "body");
        if (key)
            items = json_object_get(items, key);
        add_new_items(all, items, seen_ids);
        if (all->len >= enough)
            return g_steal_pointer(&all);
        text_set(&url, json_text_at(page, "next"));
    }
    if (url)
        ui_note("only the first %u items of %s could be listed", all->len, path);
    return g_steal_pointer(&all);
}

json_t *github_search_issues(const char *repository, const char *phrase, GError **error)
{
    /* GitHub has no way to escape a quote in a phrase, and it ignores punctuation anyway. */
    g_autofree char *words = g_strdelimit(text_shorten(phrase, LONGEST_PHRASE), "\"\\", ' ');
    g_autofree char *query = g_strdup_printf("\"%s\" repo:%s is:issue", words, repository);
    g_autofree char *escaped = g_uri_escape_string(query, NULL, FALSE);
    g_autofree char *url = g_strconcat(github_api(), "/search/issues?q=", escaped, NULL);
    g_autoptr(json_t) page = get_page(url, error);
    if (!page)
        return NULL;
    json_t *issues = json_array();
    json_array_extend(issues, json_object_get(json_object_get(page, "body"), "items"));
    return issues;
}

bool github_download(const HttpRequest *request, GError **error)
{
    g_autoptr(HttpResponse) response = fetch(*request, error);
    return response != NULL;
}

/* The file appears only when the transfer is complete. */
static bool download_log(const char *url, const char *file, GError **error)
{
    g_autofree char *directory = g_path_get_dirname(file);
    g_autofree char *partial = g_strdup_printf("%s.%d.part", file, getpid());
    if (!directory_make(directory, error))
        return false;

    HttpRequest request = {
        .url = url, .path = partial, .limit = LIMIT_LOG_BYTES, .label = "fetching the log"};
    if (!github_download(&request, error)) {
        remove(partial);
        return false;
    }
    if (rename(partial, file) != 0)
        return fail_errno(error, "cannot write '%s'", file);
    return true;
}

/* Fetches a log afresh, and falls back on the copy in the cache when there is none to be had. */
static bool refresh_log(const char *url, const char *file, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (download_log(url, file, &problem))
        return true;

    bool expired = error_is(problem, ERROR_EXPIRED);
    if (file_exists(file) && is_unreachable(problem)) {
        ui_note("reading the copy of the log that was fetched earlier: %s", problem->message);
        return true;
    }
    if (file_exists(file) && expired) {
        ui_note("the log has expired; reading the copy fetched earlier");
        return true;
    }
    if (expired)
        return fail(error, ERROR_EXPIRED,
                    "%s: GitHub keeps logs for 90 days; re-run the job, or give a saved copy",
                    problem->message);
    return fail_with(error, &problem);
}

bool github_log_is_whole(const char *file)
{
    g_autoptr(GMappedFile) mapped = g_mapped_file_new(file, FALSE, NULL);
    size_t length = mapped ? g_mapped_file_get_length(mapped) : 0;
    if (!length)
        return false;
    const char *text = g_mapped_file_get_contents(mapped);
    STRV_EACH (words, WORDS("Z Post job cleanup.", "Z Cleaning up orphan processes"))
        if (memmem(text, length, *words, strlen(*words)))
            return true;
    /* A job that fails while it is set up has nothing to clean up. */
    size_t kept = MIN(length, LAST_LINE_BYTES);
    g_autofree char *end = g_strndup(text + length - kept, kept);
    return pattern_match("Z ##\\[error\\].*\\n\\z", end, NULL);
}

char *github_job_log(const char *repository, gint64 job, GError **error)
{
    g_autofree char *url = g_strdup_printf("%s/repos/%s/actions/jobs/%" G_GINT64_FORMAT "/logs",
                                           github_api(), repository, job);
    g_autofree char *file = cached_file(url);
    return github_log_is_whole(file) || refresh_log(url, file, error) ? g_steal_pointer(&file)
                                                                      : NULL;
}

char *plain_log(const char *url, GError **error)
{
    g_autofree char *file = cached_file(url);
    return refresh_log(url, file, error) ? g_steal_pointer(&file) : NULL;
}
