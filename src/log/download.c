#include "log/download.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/signature.h"

/* The server answered, but does not have what the project asks for. */
static const char wrong_request[] =
    "(Failed to checkout tag.*|does not match expected value|returned error: 404)";

static const char network_complaint[] =
    "(fatal: unable to access .*|error: downloading .*|Failed to clone repository.*)";

bool download_explain(Failure *failure, const char *output)
{
    g_autofree char *name =
        pattern_capture("-stamp/(?:\\w+/)?([^/]+)-(?:download|update)$", failure->test);
    if (!name)
        return false;
    g_autofree char *dependency = pattern_replace("-populate$", name, "");
    g_autofree char *said = pattern_capture(wrong_request, output);
    failure->kind = KIND_CONFIGURE;
    if (!said) {
        failure->kind = KIND_INFRASTRUCTURE;
        said = pattern_capture(network_complaint, output);
    }
    g_autofree char *what = g_strdup_printf("the download of %s failed", dependency);
    text_take(&failure->signature, signature_make(failure->kind, what, false, NULL));
    text_take(&failure->message, text_shorten(text_or(said, what), LIMIT_MESSAGE_CHARS));

    /* FetchContent's step is in a build of its own, which only configuring runs. */
    if (!text_equal(name, dependency)) {
        failure->runner = RUNNER_CONFIGURE;
        text_set(&failure->test, NULL);
    }
    return true;
}
