/* The one module that speaks HTTP. Proxies come from the usual variables. */
#pragma once

#include "base/error.h"

/* Past its moment of clock_seconds, a transfer is given up once it has been silent for `grace`
 * seconds. With no moment, it is none. */
typedef struct {
    double moment, grace;
} HttpDeadline;

/* Fails with ERROR_UNANSWERED once the moment has passed. */
bool http_deadline_check(HttpDeadline deadline, GError **error);

typedef struct {
    const char *url;
    char *const *headers; /* sent after a redirect only while it stays in the origin of url */
    const char *path;     /* the file for a successful body, or NULL */
    bool resumable;       /* The resource never changes, so the bytes in path are continued. */
    gint64 limit;         /* of the file, in bytes */
    const char *label;    /* for its progress; NULL shows none */
    HttpDeadline deadline;
} HttpRequest;

typedef struct {
    long status;
    bool left_origin; /* A redirect led to another server, which did not get the headers. */
    GStrv headers;    /* a map, with the names in lower case */
    GString *body;
} HttpResponse;

/* Follows redirects, and tries again after a cut connection or a server error.
 * An HTTP error status is a response, not an error. */
HttpResponse *http_get(const HttpRequest *request, GError **error);
void http_response_free(HttpResponse *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HttpResponse, http_response_free)

/* Returns the URL without its query and password, which may be credentials. */
char *url_for_display(const char *url);
