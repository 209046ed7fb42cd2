/* Names the errors that callers act on. Each has a JSON code and an exit status. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    ERROR_USAGE,
    ERROR_INPUT,
    ERROR_LIMIT,
    ERROR_CHOICE,
    ERROR_NO_TOKEN,
    ERROR_BAD_TOKEN,
    ERROR_NOT_FOUND,
    ERROR_EXPIRED,
    ERROR_RUNNING,
    ERROR_WEB_PAGE,
    ERROR_UNANSWERED, /* Nothing is broken, but the question cannot be answered here. */
    ERROR_RATE_LIMIT,
    ERROR_NETWORK,
    ERROR_SYSTEM,
    ERROR_CONSENT,
    ERROR_COSTLY, /* A long build needs the word of a user whom this process cannot ask. */
    ERROR_INTERRUPTED,
} ErrorCode;

/* Both set *error and return false. fail_errno appends strerror(errno). */
bool fail(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Moves *from into *to and returns false. */
bool fail_with(GError **to, GError **from);

bool error_is(const GError *error, ErrorCode code);
const char *error_name(const GError *error);
int error_exit_status(const GError *error);
