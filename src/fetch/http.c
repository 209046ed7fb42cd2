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

typedef struct {
    const Request *request;
    CURL *curl;
    Response *response;
    int fd;
    gint64 kept; /* bytes that the file had before */
    gint64 received;
    GError *error; /* why a callback gave up */
} Transfer;

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

char *url_for_display(const char *url)
{
    return pattern_replace("(?<=//)[^/@]*@|[?#].*", url, "");
}

void response_free(Response *response)
{
    g_strfreev(response->headers);
    g_string_free(response->body, TRUE);
    g_free(response);
}

static size_t take_header(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *data)
{
    Response *response = ((Transfer *)data)->response;
    g_autofree char *line = g_strndup(bytes, length);
    Match match;
    if (strv_count(response->headers) < MOST_HEADERS &&
        pattern_match("^([\\w-]+): *", g_strchomp(line), &match)) {
        g_autofree char *name = g_ascii_strdown(line, (gssize)match.spans[1][1]);
        map_set(&response->headers, name, match_rest(&match));
    }
    return length;
}

static bool store(Transfer *transfer, const char *bytes, size_t length)
{
    const Request *request = transfer->request;
    long status = 0;
    curl_easy_getinfo(transfer->curl, CURLINFO_RESPONSE_CODE, &status);
    bool to_file = request->path && status / 100 == 2;
    if (to_file && status != 206 && transfer->kept) { /* the server starts again */
        transfer->kept = 0;
        if (ftruncate(transfer->fd, 0) != 0)
            return fail_errno(&transfer->error, "cannot write '%s'", request->path);
    }
    gint64 limit = to_file ? request->limit : LIMIT_JSON_BYTES;
    transfer->received += (gint64)length;
    if (transfer->kept + transfer->received > limit)
        return fail(&transfer->error, ERROR_LIMIT, "the download passed the limit of %lld MiB",
                    limit / MIB);
    if (!to_file)
        g_string_append_len(transfer->response->body, bytes, (gssize)length);
    return !to_file || file_write_all(transfer->fd, bytes, length) ||
           fail_errno(&transfer->error, "cannot write '%s'", request->path);
}

static size_t take_body(char *bytes, G_GNUC_UNUSED size_t one, size_t length, void *transfer)
{
    return store(transfer, bytes, length) ? length : 0;
}

static int show_progress(void *data, curl_off_t total, curl_off_t done,
                         G_GNUC_UNUSED curl_off_t to_send, G_GNUC_UNUSED curl_off_t sent)
{
    Transfer *transfer = data;
    if (transfer->request->label && done)
        ui_progress(transfer->request->label, (double)(transfer->kept + done),
                    total ? (double)(transfer->kept + total) : 0);
    return !transfer->error && !interrupt_check(&transfer->error);
}

static long patience_seconds(void)
{
    long seconds = strtol(text_or(g_getenv("CIREPRO_NETWORK_TIMEOUT"), ""), NULL, 10);
    return seconds > 0 ? seconds : 30;
}

static CURLcode perform(Transfer *transfer, const char *url, char *const *headers)
{
    CURL *curl = transfer->curl;
    struct curl_slist *list = NULL;
    STRV_EACH (header, headers)
        list = curl_slist_append(list, *header);
    g_autofree char *range =
        transfer->kept ? g_strdup_printf("%" G_GINT64_FORMAT "-", transfer->kept) : NULL;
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

/* By hand, so that it is certain which request carries the token. */
static CURLcode follow(Transfer *transfer)
{
    g_autofree char *url = g_strdup(transfer->request->url);
    for (int hops = 0; hops <= LIMIT_REDIRECTS; hops++) {
        if (!pattern_match("(?i)^https?://", url, NULL))
            return CURLE_UNSUPPORTED_PROTOCOL;
        transfer->response->redirected = hops > 0;
        CURLcode code = perform(transfer, url, hops ? NULL : transfer->request->headers);
        const char *next = NULL;
        curl_easy_getinfo(transfer->curl, CURLINFO_REDIRECT_URL, &next);
        if (code != CURLE_OK || !next)
            return code;
        text_set(&url, next);
    }
    fail(&transfer->error, ERROR_LIMIT,
         "the address leads through more than the limit of %d redirects", LIMIT_REDIRECTS);
    return CURLE_TOO_MANY_REDIRECTS;
}

static CURLcode attempt(Transfer *transfer)
{
    const Request *request = transfer->request;
    if (!request->path)
        return follow(transfer);
    transfer->fd =
        open(request->path,
             O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (request->resumable ? 0 : O_TRUNC), 0666);
    if (transfer->fd < 0) {
        fail_errno(&transfer->error, "cannot write '%s'", request->path);
        return CURLE_WRITE_ERROR;
    }
    transfer->kept = lseek(transfer->fd, 0, SEEK_END);
    CURLcode code = follow(transfer);
    close(transfer->fd);
    if (transfer->response->status == 416)
        unlink(request->path); /* more than the resource holds */
    return code;
}

static bool is_passing_trouble(CURLcode code, long status)
{
    return code == CURLE_OK ? status >= 500 || status == 416
                            : code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR ||
                                  code == CURLE_GOT_NOTHING || code == CURLE_HTTP2_STREAM ||
                                  (code == CURLE_OPERATION_TIMEDOUT && status);
}

Response *http_get(const Request *request, GError **error)
{
    g_autoptr(CURL) curl = curl_easy_init();
    g_autoptr(Response) response = g_new0(Response, 1);
    response->body = g_string_new(NULL);
    Transfer transfer = {.request = request, .curl = curl, .response = response};
    CURLcode code = attempt(&transfer);
    for (int tries = 1;
         tries < MOST_TRIES && !transfer.error && is_passing_trouble(code, response->status);
         tries++)
        if (interrupt_sleep(0.25 * tries * tries, &transfer.error))
            code = attempt(&transfer);
    ui_progress_end();

    g_autofree char *shown = url_for_display(request->url);
    if (transfer.error)
        fail_with(error, &transfer.error);
    else if (code != CURLE_OK)
        fail(
            error, ERROR_NETWORK,
            "cannot fetch %s: %s; check the network and https_proxy, or save the log and give its file",
            shown, curl_easy_strerror(code));
    else
        return g_steal_pointer(&response);
    return NULL;
}
