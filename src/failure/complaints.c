#include "failure/complaints.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/signature.h"
#include "failure/symptoms.h"

#define COMPLAINT_LINES 32
#define LAST_WORDS_LINES 3
#define MOST_SKIP_MENTIONS 256
#define STDIO_BUFFER_BYTES 4096
#define MOST_PROGRESS_CHARS 120

/* googletest's tags and ctest's closing line are said about a test, not by it. */
static const char runners_line[] = "^(?:\\[[ =A-Z-]{10}\\]|Errors while running CTest)";

static GStrv last_lines(const char *output, int count)
{
    g_autofree char *end = text_last_lines(output, count);
    return g_strsplit(end, "\n", -1);
}

bool complaint_is_vague(const char *words)
{
    return pattern_match("(?i)^\\W*(?:tests? )?(?:fail(?:ed|ure)?|error)\\W*$", words, NULL);
}

bool complaint_is_chatter(const char *line)
{
    return pattern_match(
        "(?i)\\b(?:warn|info|debug|note|notice)\\b *[]:>]|\\b(?:warnings?|deprecated)\\b|"
        "^(?:lib\\w+|mesa|pocl|\\w+\\.so)\\b.*:|^<\\w+>|^==\\d+==",
        line, NULL);
}

bool complaint_is_finding(const char *words)
{
    return pattern_match(
        "\\bFAIL|" FAIL_TAG
        "|(?i:\\b(?:mismatch|incorrect|wrong|(?:sub)?(?:test|case|check)\\b.* failed))",
        words, NULL);
}

void complaints_read(const char *output, Fault *fault)
{
    g_auto(GStrv) lines = last_lines(output, COMPLAINT_LINES);
    STRV_EACH (line, lines) {
        if (!pattern_match(PLAIN_COMPLAINT, *line, NULL) ||
            pattern_match(runners_line, *line, NULL))
            continue;
        g_autofree char *signature = signature_make(KIND_CHECK, *line, false, NULL);
        g_autofree char *words = signature_words(signature);
        if (!words || text_equal(signature, fault->signature))
            continue;
        if (complaint_is_vague(words))
            strv_add_once(&fault->other_complaints, signature);
        else
            fault_add_complaint(fault, signature);
    }
}

void complaints_read_last_words(const char *output, Fault *fault)
{
    g_auto(GStrv) lines = last_lines(output, LAST_WORDS_LINES);
    strv_replace(&fault->last_words, NULL);
    STRV_EACH (line, lines) {
        g_autofree char *words = signature_words_of_line(*line);
        bool says_something = pattern_match("[a-z]{2}", words, NULL) && !complaint_is_vague(words);
        if (says_something && !pattern_match(runners_line, *line, NULL))
            strv_add(&fault->last_words, words);
    }
}

typedef struct {
    gint64 report_line;
    size_t bytes;
    bool ended;
    bool named_a_path; /* Such a line is not compared, and may yet have been progress. */
    GStrv lines;
} Progress;

#define A_PATH "(?:^|\\W)/\\w+/"

static bool shows_progress(const char *line, const char *words)
{
    static const char of_machine[] =
        "(?i)\\b(?:device|platform|driver|version)s?\\b|[a-z] v?\\d+\\.\\d|" A_PATH;
    static const char of_runner[] = "^(?:Running main\\(\\) from|Filters: |Randomness seeded)";
    if (signature_words_number_a_stage(words) && !pattern_match(PLAIN_COMPLAINT, line, NULL))
        return true;
    return pattern_match("[A-Za-z]{2}", words, NULL) && !text_has(words, "DEVICE") &&
           !complaint_is_chatter(line) && !pattern_match(FAINT_COMPLAINT, line, NULL) &&
           !pattern_match(of_machine, line, NULL) && !pattern_match(runners_line, line, NULL) &&
           !pattern_match(of_runner, line, NULL);
}

static void read_progress_line(const Line *line, void *data)
{
    /* What shells, runners and signal handlers say once the program has died. */
    static const char aftermath[] =
        "(?:^|: line \\d+: +\\d+ )(?:Segmentation fault|Aborted|Bus error|Illegal instruction|Killed|"
        "Floating point exception|Terminated|Trace/breakpoint)|^(?:Child|Subprocess) \\w+$|dumped core|"
        "^(?:Stack dump|PLEASE submit|terminate called|exit: -?\\d|g?make.*: \\*\\*\\*|ninja: |~{40})";
    Progress *progress = data;
    /* What comes before these lines is of other cases, or is the heading of `ctest -V`. */
    bool starts_anew = text_after(line->text, "[ RUN      ]") ||
                       text_after(line->text, "Test timeout computed to be");
    if (starts_anew && line->number < progress->report_line) {
        strv_replace(&progress->lines, NULL);
        *progress = (Progress){progress->report_line};
        return;
    }
    progress->ended |= line->number >= progress->report_line;
    if (progress->ended || progress->bytes >= STDIO_BUFFER_BYTES)
        return;
    progress->ended = pattern_match(aftermath, line->text, NULL);
    progress->bytes += line->length + 1;
    g_autofree char *whole = signature_words_of_line(line->text);
    g_autofree char *words = text_shorten(whole, MOST_PROGRESS_CHARS);
    progress->named_a_path |= !progress->ended && pattern_match(A_PATH, line->text, NULL);
    if (progress->ended || !shows_progress(line->text, words))
        return;
    strv_remove(progress->lines, words);
    if (strv_count(progress->lines) == PROGRESS_LINES) {
        g_autofree char *oldest = g_strdup(progress->lines[0]);
        strv_remove(progress->lines, oldest);
    }
    strv_add(&progress->lines, words);
}

void complaints_read_progress(const Excerpt *output, bool has_report, Fault *fault)
{
    if (fault_breaks_build(fault) || fault->kind == KIND_INFRASTRUCTURE)
        return;
    Progress progress = {has_report ? fault->line : G_MAXINT64};
    excerpt_each(output, read_progress_line, &progress);
    g_auto(GStrv) lines = progress.lines;
    /* Longer output ends where a buffer was last full, which depends on the machine's names. */
    if (progress.bytes >= STDIO_BUFFER_BYTES)
        return;
    if (!strv_count(lines) && !progress.named_a_path)
        fault_mark(fault, TRAIT_QUIET);
    strv_replace(&fault->progress, g_steal_pointer(&lines));
}

static bool is_skip_notice(const char *line)
{
    static const char skip[] = "(?i)(?<![\\w/.=-])skipp(?:ing|ed)(?![\\w/=-]|\\.\\w)";
    /* A summary may count what was skipped, and build tools skip things of their own. */
    static const char routine[] = "(?i:\\b(?:0|no|not)(?: tests?)? skipp|skipped *[:=] *\\d)|"
                                  "skipping (?:loading of FCL|incompatible)|- skipped$";
    for (Runner runner = 0; runner < RUNNER_COUNT; runner++)
        if (runner_facts[runner].skip_lines &&
            pattern_match(runner_facts[runner].skip_lines, line, NULL))
            return false;
    return pattern_match(skip, line, NULL) && !pattern_match(routine, line, NULL);
}

/* A test of error handling prints such words too, as the message that it expected. */
static bool tells_of_no_support(const char *line)
{
    return pattern_match("(?i)(?:\\bnot?|n't)(?: \\w+)? support|\\bunsupported\\b", line, NULL) &&
           !pattern_match(
               "(?i)exception|error|expected|what\\(\\)|warning|\\bpass|unsupported *: *\\d", line,
               NULL);
}

/* Only lines that hold the hint are tried, since the output may be long. */
static void add_notices(const char *output, const char *hint, bool (*is_notice)(const char *line),
                        GStrv *notices)
{
    const char *rest = output;
    for (int mentions = 0; mentions < MOST_SKIP_MENTIONS; mentions++) {
        const char *mention = strcasestr(rest, hint);
        if (!mention || strv_count(*notices) >= MOST_SKIP_NOTICES)
            break;
        g_autofree char *line = text_first_line(text_line_start(rest, mention));
        g_autofree char *words = signature_words_of_line(line);
        if (is_notice(line))
            strv_add_once(notices, words);
        rest = text_next_line(mention);
    }
}

void complaints_read_skips(const char *output, Fault *fault)
{
    strv_replace(&fault->skips, NULL);
    add_notices(output, "skipp", is_skip_notice, &fault->skips);
    add_notices(output, "support", tells_of_no_support, &fault->skips);
}

GStrv complaints_skip_notices(const char *output)
{
    GStrv notices = NULL;
    add_notices(output, "skipp", is_skip_notice, &notices);
    g_autofree char *parting_words = text_last_lines(output, 1);
    add_notices(parting_words, "support", tells_of_no_support, &notices);
    return notices;
}
