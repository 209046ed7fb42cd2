#include "base/error.h"

#include <errno.h>

static const struct {
    const char *name;
    int exit_status;
} errors[] = {
    [ERROR_USAGE] = {"usage", 2},           [ERROR_INPUT] = {"input", 2},
    [ERROR_LIMIT] = {"limit", 2},           [ERROR_CHOICE] = {"several-jobs", 2},
    [ERROR_NO_TOKEN] = {"no-token", 2},     [ERROR_BAD_TOKEN] = {"token-rejected", 2},
    [ERROR_NOT_FOUND] = {"not-found", 2},   [ERROR_EXPIRED] = {"expired", 2},
    [ERROR_RUNNING] = {"still-running", 2}, [ERROR_WEB_PAGE] = {"web-page", 2},
    [ERROR_UNANSWERED] = {"unanswered", 4}, [ERROR_RATE_LIMIT] = {"rate-limit", 5},
    [ERROR_NETWORK] = {"network", 5},       [ERROR_SYSTEM] = {"system", 5},
    [ERROR_CONSENT] = {"consent", 5},       [ERROR_INTERRUPTED] = {"interrupted", 130},
    [ERROR_COSTLY] = {"costly", 5},
};

static GQuark domain(void)
{
    return g_quark_from_static_string("cirepro");
}

/* GLib's own errors come from files and the like. */
static ErrorCode code_of(const GError *error)
{
    if (error->domain != domain())
        return ERROR_SYSTEM;
    return (ErrorCode)error->code;
}

bool fail(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(domain(), (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, ERROR_SYSTEM, "%s: %s", what, cause);
}

bool fail_with(GError **to, GError **from)
{
    g_propagate_error(to, g_steal_pointer(from));
    return false;
}

bool error_is(const GError *error, ErrorCode code)
{
    return error && code_of(error) == code;
}

const char *error_name(const GError *error)
{
    return errors[code_of(error)].name;
}

int error_exit_status(const GError *error)
{
    return errors[code_of(error)].exit_status;
}
