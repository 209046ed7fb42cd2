/* This file infers the operating system and the backend from a text that does not state them. */
#include "log/scanner.h"

#define MOST_OS_LINES 4000
#define PATH_START "(?:^|[\\s'\"=\\]])/"

typedef struct {
    const char *value;
    const char *pattern;
} Clue;

/* A whole path settles the matter. */
static const Clue os_paths[] = {
    {"windows", "\\b[A-Za-z]:(?:\\\\|/(?!/))[\\w ]+[\\\\/]"},
    {"macos", PATH_START "(?:Users|Applications|Library/Developer|opt/homebrew)/"},
    {"linux", PATH_START "(?:__w|home|srv|mnt|root|build\\w*|work\\w*)/"},
    {0},
};

/* macOS has these directories too, so they mean Linux only if no other path follows. */
#define UNIX_PATH PATH_START "(?:usr|opt|tmp|var|nix)/"

/* A cross-compiler's tests print these too, so they count only in a text without such a path. */
static const Clue os_habits[] = {
    {"windows",
     "\\b(?:error|warning) (?:C|LNK|MSB|D)\\d{4}\\b|\\w\\\\[\\w.-]{2,}\\\\[\\w.-]+\\.[a-z]{1,3}\\b|"
     "\\w\\.(?:exe|dll|c(?:pp)?\\.obj)\\b|(?i:exit (?:code|status):? (?:0xc0000|32212))|"
     "SEH exception"},
    {0},
};

static const char *first_that_fits(const Clue *clues, const char *text)
{
    for (const Clue *clue = clues; clue->value; clue++)
        if (pattern_match(clue->pattern, text, NULL))
            return clue->value;
    return NULL;
}

void guess_platform_feed(Scanner *scanner, const Line *line)
{
    if (scanner->os_tries++ >= MOST_OS_LINES)
        return;
    const char *settled = first_that_fits(os_paths, line->text);
    bool is_unix = text_equal(scanner->likely_os, "linux");
    if (settled && !(is_unix && text_equal(settled, "windows")))
        text_set(&scanner->log->os, settled);
    else if (pattern_match(UNIX_PATH, line->text, NULL))
        scanner->likely_os = "linux";
    else if (!scanner->likely_os)
        scanner->likely_os = first_that_fits(os_habits, line->text);
}

void guess_platform_end(Scanner *scanner)
{
    text_set_if_unknown(&scanner->log->os, scanner->likely_os);
    /* A job's log shows its commands, which say more. A unit test's backend may be a mock. */
    if (scanner->from_runner)
        return;
    ARRAY_EACH (Failure, failure, scanner->log->failures) {
        bool may_be_mocked = test_runner(&failure->what) == RUNNER_GTEST;
        if (!may_be_mocked && !fault_breaks_build(&failure->fault))
            BACKENDS_EACH (backend)
                if (!failure->what.device.backend &&
                    pattern_match(backends[backend].errors, failure->fault.message, NULL))
                    failure->what.device.backend = backend;
    }
}
