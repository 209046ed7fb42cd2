/* This module reads an HTTP response that is not a success. It says whether waiting will help,
 * and otherwise turns the response into an error that names the remedy. It does no I/O. */
#pragma once

#include "fetch/http.h"

/* The remedy depends on who refused, and on whether they were shown a token. */
typedef enum {
    REFUSED_BY_OTHER_SERVER,
    REFUSED_BY_API_WITHOUT_TOKEN,
    REFUSED_BY_API_WITH_TOKEN,
} Refuser;

/* Returns the seconds to wait before asking again, given how often this request has waited
 * already. The result is negative when the request should not be repeated. */
gint64 refusal_wait(const HttpResponse *response, int earlier_waits);

/* Sets the error that explains the response, and returns false. */
bool refusal_explain(const HttpResponse *response, const char *url, Refuser refuser,
                     GError **error);
