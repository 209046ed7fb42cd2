#include "lines/prefix.h"

#include "base/pattern.h"
#include "base/text.h"

#define OPENS_OUTPUT                                                                               \
    "\\*{4,40} TEST '|Exit Code: -?\\d|Command Output \\(std|"                                     \
    "# (?:RUN: at line|executed command: |\\.---command|\\|(?: |$))|"                              \
    "\\[ +RUN +\\] |Start +\\d+: |(?:\\d+/\\d+ +)?Test +#\\d+: |##\\[group\\]Run "

#define CLOSES_OUTPUT                                                                              \
    "(?<!\\*)\\*{20}$|(?:X?PASS|X?FAIL|UNSUPPORTED|TIMEOUT|UNRESOLVED): [^:]{1,80} :: |"           \
    "(?:Failed|Failing|Timed Out|Unresolved|Unexpectedly Passed|Unexpected Passing) Tests \\(|"    \
    "\\[ +(?:OK|FAILED|PASSED|SKIPPED) +\\]|The following tests FAILED|##\\[(?:endgroup|error)\\]"

#define OTHER_LANDMARK                                                                             \
    "-- Testing: |\\[(?:={10}|-{10})\\]|-{79}$|Running \\d+ test cases?\\.|Compute Device Name =|" \
    "\\[(?:\\d+/\\d+| *\\d+%)\\] (?:Buil|Linking|Generating|Running)|FAILED: \\S|"                 \
    "g?make(?:\\[\\d+\\])?: \\*\\*\\* |CMake Error|-- The C(?:XX)? compiler|"                      \
    "In file included from |terminate called |Stack dump|==\\d+=="

const char *landmark_find(const char *text)
{
    Match match;
    if (!pattern_match("^.{0,160}?\\K(?<![\\w/])(?:" OPENS_OUTPUT "|" CLOSES_OUTPUT
                       "|" OTHER_LANDMARK ")",
                       text, &match))
        return NULL;
    return text + match.spans[0][0];
}

void landmark_follow(const char *text, bool *in_output)
{
    if (pattern_match("^(?:" OPENS_OUTPUT ")", text, NULL))
        *in_output = true;
    else if (pattern_match("^(?:```|" CLOSES_OUTPUT ")", text, NULL))
        *in_output = false;
}

#define MOST_PREFIXES 16
#define FEWEST_NUMBER_LINES 3

/* Any run of the bytes of one of these sets may stand for any other. */
static const char *const variable_runs[] = {"0123456789", " \t"};

/* These are the words of a prefix that change from line to line. Text that fits one of the
 * patterns may stand for any other text that fits the same one. */
static const struct {
    const char *first_bytes;
    const char *pattern;
} variable_words[] = {
    {"JFMASOND", "^(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\\b"},
    {"MTWFS", "^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\\b"},
    {"TDIWESOtdiweso",
     "^(?i:trace|debug|info|warn(?:ing)?|error|(?:std)?(?:out|err))\\b(?: +(?=]))?"},
    {"OE", "^[OE](?= |$)"}, /* GitLab marks standard output and standard error so. */
};

/* Moves both texts past a part that they have in common. */
static bool skip_common_part(const char **sample, const char **text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variable_runs); i++) {
        size_t in_sample = strspn(*sample, variable_runs[i]);
        if (in_sample == 0)
            continue;
        size_t in_text = strspn(*text, variable_runs[i]);
        *sample += in_sample;
        *text += in_text;
        return in_text > 0;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(variable_words); i++) {
        Match in_sample;
        Match in_text;
        if (!strchr(variable_words[i].first_bytes, **sample) ||
            !pattern_match(variable_words[i].pattern, *sample, &in_sample))
            continue;
        if (!pattern_match(variable_words[i].pattern, *text, &in_text))
            return false;
        *sample = match_rest(&in_sample);
        *text = match_rest(&in_text);
        return true;
    }
    /* grep marks a match with a colon, and its context with a dash. */
    bool are_marks = (**sample == ':' && **text == '-') || (**sample == '-' && **text == ':');
    if (**sample != **text && !are_marks)
        return false;
    (*sample)++;
    (*text)++;
    return true;
}

/* Returns the text after a prefix that is like the sample, or NULL when it has none. */
static const char *skip_prefix(const char *sample, const char *text)
{
    while (*sample) {
        /* A number may be padded to a width, as in "[   9.5]" and "[1009.5]". */
        if (*sample == ' ' && g_ascii_isdigit(*text))
            sample += strspn(sample, " ");
        if (g_ascii_isdigit(*sample))
            text += strspn(text, " ");
        if (!skip_common_part(&sample, &text))
            return NULL;
    }
    bool splits_word = g_ascii_isalnum(text[-1]) && *text && !g_ascii_isspace(*text);
    if (splits_word)
        return NULL;
    return text;
}

const char *prefixes_skip(char *const *prefixes, const char *text)
{
    const char *farthest = text;
    STRV_EACH (sample, prefixes) {
        const char *rest = skip_prefix(*sample, text);
        if (rest && rest > farthest)
            farthest = rest;
    }
    return farthest;
}

/* Words alone are prose, and quotes are a script's. The rest is markup that a recogniser reads. */
static bool could_be_prefix(const char *sample)
{
    return !pattern_match("^[A-Za-z ]*$|['\"`]|^(?:[-+*]+|//.*|#|#\\d+|##\\[.*|Error:.*)$", sample,
                          NULL);
}

/* Returns what stands before the landmark, less the number that `ctest -V` puts there. */
static char *text_before(const char *text, const char *landmark)
{
    g_autofree char *before = g_strndup(text, (gsize)(landmark - text));
    return pattern_replace("(?:(?:^\\d+|\\s+\\d{1,3}): )?\\s*$", before, "");
}

static bool is_repeated(const char *sample, const GPtrArray *lines, guint index)
{
    if (index > 0 && skip_prefix(sample, lines->pdata[index - 1]))
        return true;
    return index + 1 < lines->len && skip_prefix(sample, lines->pdata[index + 1]);
}

static const char *past_prefixes(char *const *prefixes, const char *text)
{
    const char *rest = prefixes_skip(prefixes, text);
    return rest + strspn(rest, " \t");
}

static void learn_from_line(GStrv *prefixes, const GPtrArray *lines, guint index)
{
    const char *text = lines->pdata[index];
    const char *rest = past_prefixes(*prefixes, text);
    const char *landmark = landmark_find(rest);
    if (!landmark || landmark == rest)
        return;
    g_autofree char *sample = text_before(text, landmark);
    bool is_new = text + strlen(sample) > rest;
    if (is_new && could_be_prefix(sample) && is_repeated(sample, lines, index))
        strv_add(prefixes, sample);
}

GStrv prefixes_find(const GPtrArray *lines)
{
    GStrv prefixes = NULL;
    bool in_output = false;
    for (guint i = 0; i < lines->len && strv_count(prefixes) < MOST_PREFIXES; i++) {
        if (!in_output)
            learn_from_line(&prefixes, lines, i);
        landmark_follow(past_prefixes(prefixes, lines->pdata[i]), &in_output);
    }
    return prefixes;
}

/* Returns 0 for a line that is more than a number. */
static guint64 number_on(const char *line)
{
    guint64 number = 0;
    if (g_ascii_isdigit(*line))
        g_ascii_string_to_unsigned(line, 10, 0, G_MAXINT, &number, NULL);
    return number;
}

bool prefixes_are_lines(const GPtrArray *lines)
{
    guint counting = 0;
    for (guint i = 2; i < lines->len; i++) {
        guint64 earlier = number_on(lines->pdata[i - 2]);
        if (earlier && number_on(lines->pdata[i]) == earlier + 1)
            counting++;
    }
    return counting >= FEWEST_NUMBER_LINES && counting >= lines->len / 4;
}
