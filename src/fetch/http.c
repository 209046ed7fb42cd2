#include "fetch/http.h"

#include "base/files.h"
#include "base/interrupt.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/ui.h"

#include <curl/curl.h>
#include <fcntl.h>
#include <unistd.h>

#define MOST_TRIES 3
#define MOST_HEADERS 200
#define USUAL_PATIENCE 30 /* seconds */

typedef struct {
    const HttpRequest *request;
    CURL *curl;
    HttpResponse *response;
    int fd;
    gint64 kept; /* bytes that the file had before the transfer */
    gint64 received;
    double last_heard;
    GError *error; /* A callback that gives up leaves its reason here. */
} Transfer;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURLU, curl_url_cleanup)

bool http_deadline_check(HttpDeadline deadline, GError **error)
{
    if (deadline.moment > 0 && clock_seconds() > deadline.moment)
        return fail(error, ERROR_UNANSWERED, "the time of --budget is spent");
    return true;
}

char *url_for_display(const char *url)
{
    return pattern_replace("(?<=//)[^/@]*@|[?#].*", url, "");
}

void http_response_free(HttpResponse *response)
{
    g_strfreev(response->headers);
    g_string_free(response->body, TRUE);
    g_free(response);
}

static size_t take_header(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *data)
{
    HttpResponse *response = ((Transfer *)data)->response;
    g_autofree char *line = g_strndup(bytes, length);
    Match match;
    if (strv_count(response->headers) < MOST_HEADERS &&
        pattern_match("^([\\w-]+): *", g_strchomp(line), &match)) {
        g_autofree char *name = g_ascii_strdown(line, (gssize)match.spans[1][1]);
        map_set(&response->headers, name, match_rest(&match));
    }
    return length;
}

static bool count_bytes(Transfer *transfer, size_t length, gint64 limit)
{
    transfer->received += (gint64)length;
    transfer->last_heard = clock_seconds();
    if (transfer->kept + transfer->received > limit)
        return fail(&transfer->error, ERROR_LIMIT, "the download passed the limit of %lld MiB",
                    limit / MIB);
    return true;
}

static bool store_in_file(Transfer *transfer, long status, const char *bytes, size_t length)
{
    const HttpRequest *request = transfer->request;
    bool server_starts_again = status != 206 && transfer->kept > 0;
    if (server_starts_again) {
        transfer->kept = 0;
        if (ftruncate(transfer->fd, 0) != 0)
            return fail_errno(&transfer->error, "cannot write '%s'", request->path);
    }
    if (!count_bytes(transfer, length, request->limit))
        return false;
    if (!file_write_all(transfer->fd, bytes, length))
        return fail_errno(&transfer->error, "cannot write '%s'", request->path);
    return true;
}

static size_t take_body(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *data)
{
    Transfer *transfer = data;
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    if (transfer->request->path && status / 100 == 2)
        return store_in_file(transfer, status, bytes, length) ? length : 0;
    if (!count_bytes(transfer, length, LIMIT_JSON_BYTES))
        return 0;
    g_string_append_len(transfer->response->body, bytes, (gssize)length);
    return length;
}

static int show_progress(void *data, curl_off_t total, curl_off_t done,
                         G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
    Transfer *transfer = data;
    if (total > 0)
        total += transfer->kept;
    if (transfer->request->label && done)
        ui_progress(transfer->request->label, (double)(transfer->kept + done), (double)total);
    /* curl gives up when the answer is not zero. */
    if (transfer->error)
        return 1;
    HttpDeadline deadline = transfer->request->deadline;
    if (clock_seconds() - transfer->last_heard >= deadline.grace &&
        !http_deadline_check(deadline, &transfer->error))
        return 1;
    return !interrupt_check(&transfer->error);
}

static long patience_seconds(void)
{
    long seconds = strtol(text_or(g_getenv("CIREPRO_NETWORK_TIMEOUT"), ""), NULL, 10);
    if (seconds <= 0)
        return USUAL_PATIENCE;
    return seconds;
}

static CURLcode perform(Transfer *transfer, const char *url, char *const *headers)
{
    CURL *curl = transfer->curl;
    struct curl_slist *list = NULL;
    STRV_EACH (header, headers)
        list = curl_slist_append(list, *header);
    g_autofree char *range = NULL;
    if (transfer->kept)
        range = g_strdup_printf("%" G_GINT64_FORMAT "-", transfer->kept);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, list);
    curl_easy_setopt(curl, CURLOPT_RANGE, range);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "cirepro");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, patience_seconds());
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience_seconds());
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, show_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, transfer);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);

    strv_replace(&transfer->response->headers, NULL);
    g_string_truncate(transfer->response->body, 0);
    transfer->received = 0;
    CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &transfer->response->status);
    curl_slist_free_all(list);
    return code;
}

/* Returns the scheme, host and port. curl parses them, since it decides where to connect. */
static GStrv origin_of(const char *url)
{
    static const CURLUPart parts[] = {CURLUPART_SCHEME, CURLUPART_HOST, CURLUPART_PORT};
    g_autoptr(CURLU) parsed = curl_url();
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) != CURLUE_OK)
        return NULL;
    GStrv origin = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        char *part = NULL;
        curl_url_get(parsed, parts[i], &part, CURLU_DEFAULT_PORT);
        strv_take(&origin, g_ascii_strdown(text_or(part, ""), -1));
        curl_free(part);
    }
    return origin;
}

static bool same_origin(const char *a, const char *b)
{
    g_auto(GStrv) first = origin_of(a);
    g_auto(GStrv) second = origin_of(b);
    return first && strv_equal(first, second);
}

/* Redirects are followed by hand, so that it is certain which requests carry the token. Once
 * another server has had a say in the address, the token is not sent again. */
static CURLcode follow(Transfer *transfer)
{
    g_autofree char *url = g_strdup(transfer->request->url);
    char *const *headers = transfer->request->headers;
    transfer->response->left_origin = false;
    for (int hops = 0; hops <= LIMIT_REDIRECTS; hops++) {
        if (!pattern_match("(?i)^https?://", url, NULL))
            return CURLE_UNSUPPORTED_PROTOCOL;
        CURLcode code = perform(transfer, url, headers);
        const char *next = NULL;
        curl_easy_getinfo(transfer->curl, CURLINFO_REDIRECT_URL, &next);
        if (code != CURLE_OK || !next)
            return code;
        if (!same_origin(url, next)) {
            headers = NULL;
            transfer->response->left_origin = true;
        }
        text_set(&url, next);
    }
    fail(&transfer->error, ERROR_LIMIT,
         "the address leads through more than the limit of %d redirects", LIMIT_REDIRECTS);
    return CURLE_TOO_MANY_REDIRECTS;
}

static CURLcode attempt(Transfer *transfer)
{
    const HttpRequest *request = transfer->request;
    if (!request->path)
        return follow(transfer);

    int flags = O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC;
    if (!request->resumable)
        flags |= O_TRUNC;
    transfer->fd = open(request->path, flags, 0666);
    if (transfer->fd < 0) {
        fail_errno(&transfer->error, "cannot write '%s'", request->path);
        return CURLE_WRITE_ERROR;
    }
    transfer->kept = lseek(transfer->fd, 0, SEEK_END);
    CURLcode code = follow(transfer);
    close(transfer->fd);
    /* This status says that the file holds more than the resource does. */
    if (transfer->response->status == 416)
        unlink(request->path);
    return code;
}

static bool is_passing_trouble(CURLcode code, long status)
{
    switch (code) {
    case CURLE_OK:
        return status >= 500 || status == 416;
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2_STREAM:
        return true;
    case CURLE_OPERATION_TIMEDOUT:
        /* A server that began to answer has only stalled. */
        return status != 0;
    default:
        return false;
    }
}

static CURLcode attempt_with_retries(Transfer *transfer)
{
    for (int tries = 1;; tries++) {
        CURLcode code = attempt(transfer);
        if (tries == MOST_TRIES || transfer->error ||
            !is_passing_trouble(code, transfer->response->status))
            return code;
        if (!interrupt_sleep(0.25 * tries * tries, &transfer->error))
            return code;
    }
}

HttpResponse *http_get(const HttpRequest *request, GError **error)
{
    g_autoptr(CURL) curl = curl_easy_init();
    g_autoptr(HttpResponse) response = g_new0(HttpResponse, 1);
    response->body = g_string_new(NULL);
    Transfer transfer = {
        .request = request, .curl = curl, .response = response, .last_heard = clock_seconds()};
    CURLcode code = attempt_with_retries(&transfer);
    ui_progress_end();

    if (transfer.error) {
        fail_with(error, &transfer.error);
        return NULL;
    }
    if (code != CURLE_OK) {
        g_autofree char *shown = url_for_display(request->url);
        fail(error, ERROR_NETWORK,
             "cannot fetch %s: %s; check the network and https_proxy, "
             "or save the log and give its file",
             shown, curl_easy_strerror(code));
        return NULL;
    }
    return g_steal_pointer(&response);
}
