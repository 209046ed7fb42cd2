/* The failures of CI itself, which end a whole job and name no test. */
#include "log/scanner.h"

#include "base/limits.h"
#include "device/selector.h"
#include "failure/signature.h"
#include "output/intel_llvm.h"

typedef enum {
    OUTAGE_CERTAIN,
    OUTAGE_CANCELLED, /* Jobs are often cancelled because of a failure, which then is the news. */
    OUTAGE_POSSIBLE,  /* It counts only where nothing else explains why the job failed. */
    OUTAGE_IN_SET_UP, /* The same, and only before the job's first step. */
} OutageRank;

/* The earlier row wins. Group 1 is the signature, and group 2 names a device. */
static const struct {
    Kind kind;
    const char *pattern;
    OutageRank rank;
    Runner runner;
} outages[] = {
    {KIND_INFRASTRUCTURE, "(lost communication with the server)"},
    {KIND_INFRASTRUCTURE, "(The runner has received a shutdown signal)"},
    {KIND_INFRASTRUCTURE, SYCL_NAMED_DEVICE_IS_LOST},
    {KIND_INFRASTRUCTURE, SYCL_DEVICE_IS_LOST},
    {KIND_INFRASTRUCTURE,
     "(Docker \\w+(?: for '.*')? failed|Failed to initialize container|Value cannot be null.*ContainerId)"},
    {KIND_INFRASTRUCTURE, "(No space left on device)"},
    {KIND_INFRASTRUCTURE,
     "(Unable to download (?:and extract )?artifact|Failed to (?:Create|Finalize|List|Get)\\w*Artifact\\w*|Artifact not found)"},
    {KIND_INFRASTRUCTURE,
     "(Failed to (?:download|resolve) action|API rate limit exceeded|was not acquired by Runner)"},
    {KIND_INFRASTRUCTURE, "(The process '.*git(?:\\.exe)?' failed)"},
    {KIND_TIMEOUT, "(The action (?:'.*' )?has timed out|has exceeded the maximum execution time)"},
    /* Only lit can show this again, so a replay that just configures the build proves nothing. */
    {KIND_CONFIGURE, "^(?:llvm-)?lit\\S*: .* fatal: (.*)", OUTAGE_CERTAIN, RUNNER_LIT},
    {KIND_INFRASTRUCTURE, "(?:The operation|A task) was (canceled)", OUTAGE_CANCELLED},
    {KIND_INFRASTRUCTURE,
     "(An action could not be found|Unable to resolve action|Failed to download archive|"
     "pod failed to come online|Error response from daemon|No runner matching|"
     "The job was not started|The hosted runner encountered an error|"
     "(?<=Error: Exit code \\d )returned from process)",
     OUTAGE_POSSIBLE},
    {KIND_INFRASTRUCTURE,
     "^(?:##\\[error\\]|Error: ).{0,600}?\\b(E(?:CONNRESET|CONNREFUSED|TIMEDOUT|AI_AGAIN|NOTFOUND)|"
     "socket hang up|Name or service not known|Service Unavailable|Bad Gateway|Too Many Requests|"
     "Unexpected HTTP response: (?:429|5\\d\\d)|Response status code does not indicate success)",
     OUTAGE_POSSIBLE},
    /* No code of the project has run yet, so the words of the error do not matter. */
    {KIND_INFRASTRUCTURE,
     "^(?:##\\[error\\]|Error: )++(?!Process completed|failed to run script step)([^:'(]+)",
     OUTAGE_IN_SET_UP},
    {KIND_INFRASTRUCTURE, "(Executing the custom container implementation failed)",
     OUTAGE_IN_SET_UP},
};

struct OutageReader {
    Scanner *scanner;
    enum { JOB_UNKNOWN, JOB_IN_SET_UP, JOB_IN_STEPS } stage;
    Failure *failure;
    size_t row; /* of the table, that gave the failure */
};

static bool starts_set_up(const char *text)
{
    return text_after(text, "Current runner version: ") ||
           text_after(text, "Prepare all required actions") ||
           text_after(text, "Getting action download info") ||
           text_after(text, "Download action repository ");
}

/* The runner shows its own hooks as steps whose script is one quoted path. */
static void follow_set_up(OutageReader *outage, const char *text)
{
    const char *step = text_or(text_after(text, "##[group]Run "), text_after(text, "Run "));
    bool is_hook = pattern_match("^'(?:/|[A-Z]:)[^']*'$", step, NULL);
    if (is_hook || starts_set_up(text))
        outage->stage = JOB_IN_SET_UP;
    else if (step || text_has(text, "failed to run script step"))
        outage->stage = JOB_IN_STEPS;
}

static bool may_be_outage(const Reading *reading, const char *text)
{
    /* A tool that marks up a log may put its own tag first. */
    bool tagged_error = text[0] == '#' && text[1] != ' ' && strstr(text, "##[error]");
    if (tagged_error || text_after(text, "lit") || text_after(text, "llvm-lit"))
        return true;
    if (reading->in_test)
        return false;
    /* The web page and its annotations have no markup. */
    return text_after(text, "The ") || (reading->pasted && text_after(text, "Error: "));
}

static Failure *failure_from(const Line *line, Kind kind, const Match *match)
{
    g_autofree char *what = match_group(match, 1);
    g_autofree char *device = match_group(match, 2);
    g_autofree char *message = pattern_replace("^.*?##\\[error\\]", line->text, "");
    Failure *failure = failure_create(RUNNER_UNKNOWN, NULL, line->number);
    failure->fault.kind = kind;
    failure->fault.signature = signature_make(kind, what, false, NULL);
    failure->fault.message = text_shorten(message, LIMIT_MESSAGE_CHARS);
    if (device)
        selector_read(device, &failure->what.device, NULL);
    return failure;
}

static bool feed(void *state, const Line *line)
{
    OutageReader *outage = state;
    if (outage->stage != JOB_IN_STEPS)
        follow_set_up(outage, line->text);
    if (!may_be_outage(outage->scanner->reading, line->text))
        return false;

    size_t rows = G_N_ELEMENTS(outages);
    if (outage->failure)
        rows = outage->row;
    for (size_t row = 0; row < rows; row++) {
        if (outages[row].rank == OUTAGE_IN_SET_UP && outage->stage != JOB_IN_SET_UP)
            continue;
        Match match;
        if (!pattern_match(outages[row].pattern, line->text, &match))
            continue;
        failure_free(outage->failure);
        outage->failure = failure_from(line, outages[row].kind, &match);
        test_set_runner(&outage->failure->what, outages[row].runner);
        outage->row = row;
        break;
    }
    /* The line may end a step too, so the other readers must see it. */
    return false;
}

bool outage_explains_job(const OutageReader *outage)
{
    return outage->failure && outages[outage->row].rank <= OUTAGE_CANCELLED;
}

static void end_text(void *state)
{
    OutageReader *outage = state;
    g_autoptr(Failure) failure = g_steal_pointer(&outage->failure);
    if (!failure)
        return;
    OutageRank rank = outages[outage->row].rank;
    if (rank != OUTAGE_CERTAIN && outage->scanner->log->failures->len)
        return;
    /* A step of the project's own failed for a reason that is unknown, and may not be CI's. */
    if (rank == OUTAGE_POSSIBLE && outage->scanner->log->unexplained &&
        outage->stage == JOB_IN_STEPS)
        return;
    reading_add(outage->scanner->reading, g_steal_pointer(&failure));
}

static ReaderMode mode(const void *state)
{
    const OutageReader *outage = state;
    bool waits = outage->stage == JOB_IN_STEPS || outage->scanner->reading->is_routine;
    return waits ? READER_WAITS : READER_IS_OPEN;
}

static void *start(void *scanner)
{
    return g_memdup2(&(OutageReader){scanner}, sizeof(OutageReader));
}

const Reader outage_reader = {
    .first_bytes = "#lT",
    .start = start,
    .free = g_free,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_TEXT] = end_text},
};
