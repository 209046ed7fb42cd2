/* Lines which show that something failed, though not what. They count only where no reader finds a
 * failure, so that a failed job never looks like one that passed. */
#include "log/scanner.h"

/* The last words of CI services, build tools and downloaders. */
static const char gives_up[] =
    "^(?:Error: |ERROR: Job failed|Finished: (?:FAILURE|UNSTABLE|ABORTED)|program finished with exit code [1-9-]|"
    "ninja: build stopped|g?make\\S*: \\*\\*\\* (?!.*\\(ignored\\))|-- Configuring incomplete|"
    "curl: \\(\\d+\\) |wget: |(?:[\\d-]+ [\\d:]+ )?ERROR \\d{3}: |E: |fatal: |tar: Error )";

struct AlarmReader {
    Scanner *scanner;
    char *line;      /* the latest such, */
    GStrv before;    /* and the lines that led up to it */
    guint passes;    /* by then */
    bool is_runners; /* Its tag makes it surer than a tool's words, which a script may survive. */
};

/* A job's log has tags for this. The first byte spares most other lines the pattern. */
static bool is_last_word(const Reading *reading, const char *text)
{
    return reading->pasted && strchr("-2EFcfgmnptw", *text) && pattern_match(gives_up, text, NULL);
}

static bool feed(void *state, const Line *line)
{
    AlarmReader *alarm = state;
    const Reading *reading = alarm->scanner->reading;
    const char *tagged = text_after(line->text, "##[error]");
    if (reading->failures->len || (!tagged && !is_last_word(reading, line->text)))
        return false;
    text_set(&alarm->line, text_or(tagged, line->text));
    strv_replace(&alarm->before, reading_last_lines(reading));
    alarm->passes = reading->passes->names->len;
    alarm->is_runners = tagged;
    return false;
}

void alarm_resolve(const AlarmReader *alarm)
{
    Scanner *scanner = alarm->scanner;
    const Reading *reading = scanner->reading;
    bool went_on =
        scanner->job_ended || !reading->pasted || reading->passes->names->len > alarm->passes;
    if (alarm->line && (alarm->is_runners || !went_on) && !scanner->log->unexplained)
        scanner_leave_unexplained(scanner, alarm->line, alarm->before);
}

static void *start(void *scanner)
{
    return g_memdup2(&(AlarmReader){scanner}, sizeof(AlarmReader));
}

static void free_reader(void *state)
{
    AlarmReader *alarm = state;
    g_free(alarm->line);
    g_strfreev(alarm->before);
    g_free(alarm);
}

const Reader alarm_reader = {
    .first_bytes = "#",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
};
