/* Failures of CI itself, which end a whole job and name no test. */
#include "log/scanner.h"

#include "base/limits.h"
#include "device/selector.h"
#include "log/signature.h"

/* The earlier row wins. Group 1 is the signature; group 2, a device. */
static const struct {
    Kind kind;
    const char *pattern;
} outages[] = {
    {KIND_INFRASTRUCTURE, "(lost communication with the server)"},
    {KIND_INFRASTRUCTURE, "(The runner has received a shutdown signal)"},
    {KIND_INFRASTRUCTURE,
     "(?:error|fatal): (Cannot detect device \\w+|Cannot find devices)(?: sizes)? (?:for|under) (\\S+)"},
    {KIND_INFRASTRUCTURE, "(?:error|fatal): (No sycl devices selected|Cannot detect architecture)"},
    {KIND_INFRASTRUCTURE,
     "(Docker \\w+(?: for '.*')? failed|Failed to initialize container|Value cannot be null.*ContainerId)"},
    {KIND_INFRASTRUCTURE, "(No space left on device)"},
    {KIND_INFRASTRUCTURE,
     "(Unable to download (?:and extract )?artifact|Failed to (?:Create|Finalize|List|Get)\\w*Artifact\\w*|Artifact not found)"},
    {KIND_INFRASTRUCTURE,
     "(Failed to (?:download|resolve) action|API rate limit exceeded|was not acquired by Runner)"},
    {KIND_INFRASTRUCTURE, "(The process '.*git(?:\\.exe)?' failed)"},
    {KIND_TIMEOUT, "(The action (?:'.*' )?has timed out|has exceeded the maximum execution time)"},
    {KIND_CONFIGURE, "^(?:llvm-)?lit\\S*: .* fatal: (.*)"},
    {KIND_INFRASTRUCTURE, "(?:The operation|A task) was (canceled)"},
};

static bool may_be_outage(const Scanner *scanner, const char *text)
{
    /* A tool that marks up a log may put its own tag first. */
    bool tagged_error = text[0] == '#' && text[1] != ' ' && strstr(text, "##[error]");
    if (tagged_error || text_after(text, "lit") || text_after(text, "llvm-lit"))
        return true;
    /* The web page and its annotations have no markup. */
    return !scanner->gtest->running->len && !scanner->ctest.failed &&
           (text_after(text, "The ") || (!scanner->from_runner && text_after(text, "Error: ")));
}

void outage_feed(Scanner *scanner, const Line *line)
{
    if (!may_be_outage(scanner, line->text))
        return;
    size_t rank = scanner->outage ? scanner->outage_rank : G_N_ELEMENTS(outages);
    for (size_t i = 0; i < rank; i++) {
        Match match;
        if (!pattern_match(outages[i].pattern, line->text, &match))
            continue;
        g_autofree char *what = match_group(&match, 1);
        g_autofree char *device = match_group(&match, 2);
        Failure *failure = failure_create(RUNNER_UNKNOWN, NULL, line->number);
        failure->kind = outages[i].kind;
        failure->signature = signature_make(failure->kind, what, false, NULL);
        failure->message = text_shorten(
            text_or(text_after(text_or(strstr(line->text, "##[error]"), ""), "##[error]"),
                    line->text),
            LIMIT_MESSAGE_CHARS);
        if (device)
            selector_read(device, &failure->device, NULL);
        failure_free(scanner->outage);
        scanner->outage = failure;
        scanner->outage_rank = i;
        return;
    }
}
