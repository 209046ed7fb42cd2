#include "fetch/github.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/ui.h"
#include "fetch/refusal.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

#define HTTP_NOT_MODIFIED 304
#define LONGEST_PHRASE 256
#define MOST_PAGES 50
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

static Refuser refuser_of(const char *url, const HttpResponse *response)
{
    if (!is_api(url) || response->left_origin)
        return REFUSED_BY_OTHER_SERVER;
    if (github_has_token())
        return REFUSED_BY_API_WITH_TOKEN;
    return REFUSED_BY_API_WITHOUT_TOKEN;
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
            refusal_explain(response, request.url, refuser_of(request.url, response), error);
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
static void add_new_items(json_t *all, const json_t *items, GHashTable *seen_ids)
{
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach (items, index, item) {
        gint64 id = json_integer_value(json_object_get(item, "id"));
        if (id == 0 || g_hash_table_add(seen_ids, g_memdup2(&id, sizeof id)))
            json_array_append(all, item);
    }
}

json_t *github_list(const char *path, const char *key, GError **error)
{
    return github_list_first(path, key, G_MAXSIZE, error);
}

json_t *github_list_first(const char *path, const char *key, size_t enough, GError **error)
{
    g_autoptr(json_t) all = json_array();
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
        if (json_array_size(all) >= enough)
            return g_steal_pointer(&all);
        text_set(&url, json_text_at(page, "next"));
    }
    if (url)
        ui_note("only the first %zu items of %s could be listed", json_array_size(all), path);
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
    if (!github_log_is_whole(file) && !refresh_log(url, file, error))
        return NULL;
    return g_steal_pointer(&file);
}

char *plain_log(const char *url, GError **error)
{
    g_autofree char *file = cached_file(url);
    if (!refresh_log(url, file, error))
        return NULL;
    return g_steal_pointer(&file);
}
