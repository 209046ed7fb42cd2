/* The one place that speaks HTTP. Proxies come from the usual variables. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *url;
    char *const *headers; /* sent to url alone, never after a redirect */
    const char *path;     /* a successful body goes to this file instead of the response */
    bool resumable;       /* the resource never changes, so path's bytes are kept and continued */
    gint64 limit;         /* bytes */
    const char *label;    /* shows progress */
} Request;

typedef struct {
    long status;
    bool redirected;
    GStrv headers; /* names in lower case */
    GString *body;
} Response;

/* Follows redirects, and tries again after a cut connection or a server error.
 * An HTTP error status is a response, not an error. */
Response *http_get(const Request *request, GError **error);
void response_free(Response *response);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Response, response_free)

/* Without its query and password, which may be credentials. */
char *url_for_display(const char *url);
