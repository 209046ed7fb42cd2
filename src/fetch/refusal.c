#include "fetch/refusal.h"

#include "base/limits.h"
#include "base/schema.h"
#include "base/text.h"

#define MOST_WAITS 2
#define LONGEST_FIRST_WAIT 60 /* seconds */
#define USUAL_WAIT 60         /* seconds; GitHub asks for this when it names no time */

static const char token_remedy[] =
    "set GITHUB_TOKEN to a token that can read Actions, or run `gh auth login`";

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

gint64 refusal_wait(const HttpResponse *response, int earlier_waits)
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

static bool explain_rate_limit(RateLimit limit, Refuser refuser, GError **error)
{
    g_autofree char *wait = text_duration((double)limit.seconds);
    const char *alternative = "";
    if (refuser == REFUSED_BY_API_WITHOUT_TOKEN)
        alternative = ", or set GITHUB_TOKEN for a higher limit";
    return fail(error, ERROR_RATE_LIMIT, "the server's rate limit is used up; try again in %s%s",
                wait, alternative);
}

/* Returns the reason in the body of GitHub's refusal. */
static char *reason_given(const HttpResponse *response)
{
    g_autoptr(json_t) body = json_loadb(response->body->str, response->body->len, 0, NULL);
    return text_shorten(text_or(json_text_at(body, "message"), "it gave no reason"),
                        LIMIT_MESSAGE_CHARS);
}

static bool explain_denial(const HttpResponse *response, const char *address, Refuser refuser,
                           GError **error)
{
    g_autofree char *reason = reason_given(response);
    if (refuser == REFUSED_BY_API_WITHOUT_TOKEN)
        return fail(error, ERROR_NO_TOKEN,
                    "GitHub wants a token for logs and artifacts, even of public repositories "
                    "(HTTP %ld: %s); %s",
                    response->status, reason, token_remedy);
    if (refuser == REFUSED_BY_API_WITH_TOKEN)
        return fail(error, ERROR_BAD_TOKEN, "GitHub rejected the token (HTTP %ld: %s); %s",
                    response->status, reason, token_remedy);
    return fail(error, ERROR_WEB_PAGE,
                "%s needs a login, or its signature has run out (HTTP %ld); "
                "save the log from a browser and give its file",
                address, response->status);
}

static bool explain_absence(const char *address, Refuser refuser, GError **error)
{
    const char *also = ", and that the token can see the repository";
    if (refuser == REFUSED_BY_OTHER_SERVER)
        also = "";
    return fail(error, ERROR_NOT_FOUND, "%s was not found (HTTP 404); check the address%s", address,
                also);
}

/* GitHub answers 422 to a request for what it does not have, such as an unknown commit. */
static bool explain_unprocessable(const HttpResponse *response, const char *address, GError **error)
{
    g_autofree char *reason = reason_given(response);
    return fail(error, ERROR_NOT_FOUND, "%s was refused (HTTP 422): %s", address, reason);
}

bool refusal_explain(const HttpResponse *response, const char *url, Refuser refuser, GError **error)
{
    RateLimit limit = rate_limit_of(response);
    if (limit.kind != RATE_NOT_LIMITED)
        return explain_rate_limit(limit, refuser, error);

    g_autofree char *address = url_for_display(url);
    switch (response->status) {
    case 401:
    case 403:
        return explain_denial(response, address, refuser, error);
    case 404:
        return explain_absence(address, refuser, error);
    case 410:
        return fail(error, ERROR_EXPIRED, "%s has expired or was deleted (HTTP 410)", address);
    case 422:
        return explain_unprocessable(response, address, error);
    default:
        return fail(error, ERROR_NETWORK, "%s answered HTTP %ld; try again later", address,
                    response->status);
    }
}
