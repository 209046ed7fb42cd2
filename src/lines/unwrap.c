#include "lines/unwrap.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

struct Unwrapper {
    LineHandler *handler;
    void *data;
    GString *head; /* NULL once the wrapping has been learned */
    Lines lines;

    bool is_paste;
    bool has_number_lines;
    GStrv prefixes;

    bool in_output; /* A test's output is open. */
    bool after_blank;
    bool in_span; /* A backtick has opened code that runs over several lines. */
};

/* A landmark is text that lit, googletest, ctest or a build tool always prints at the start of a
 * line. Whatever stands before one was put there by something else. */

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

/* Returns the first landmark near the start of a line, or NULL. */
static const char *landmark_find(const char *text)
{
    Match match;
    if (!pattern_match("^.{0,160}?\\K(?<![\\w/])(?:" OPENS_OUTPUT "|" CLOSES_OUTPUT
                       "|" OTHER_LANDMARK ")",
                       text, &match))
        return NULL;
    return text + match.spans[0][0];
}

/* Keeps track of whether the lines so far have left a test's output open. A test may print
 * anything, so a landmark inside its output means nothing. */
static void landmark_follow(const char *text, bool *in_output)
{
    if (pattern_match("^(?:" OPENS_OUTPUT ")", text, NULL))
        *in_output = true;
    else if (pattern_match("^(?:```|" CLOSES_OUTPUT ")", text, NULL))
        *in_output = false;
}

/* What a package builder, a logger or grep has put before every line of a log.
 * None of them is known here. A prefix is whatever stands before a landmark, and is repeated
 * on the next line or the one before with other numbers, dates or levels. */

#define MOST_PREFIXES 16
#define FEWEST_NUMBER_LINES 3

/* Any run of the bytes of one of these sets may stand for any other. */
static const char *const variable_runs[] = {"0123456789", " \t"};

/* The words of a prefix that change from line to line. Text that fits one of the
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

/* Returns the text after the longest prefix that it has. That is all of it when it has none. */
static const char *prefixes_skip(char *const *prefixes, const char *text)
{
    const char *farthest = text;
    STRV_EACH (sample, prefixes) {
        const char *rest = skip_prefix(*sample, text);
        if (rest && rest > farthest)
            farthest = rest;
    }
    return farthest;
}

/* Words alone are prose, and quotes are a script's. The rest is markup that a reader knows. */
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

/* Returns a sample of each prefix that the lines have, or NULL when they have none. */
static GStrv prefixes_find(const GPtrArray *lines)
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

/* Tells whether the lines' numbers stand between them, as when a web page's log is copied. */
static bool prefixes_are_lines(const GPtrArray *lines)
{
    guint counting = 0;
    for (guint i = 2; i < lines->len; i++) {
        guint64 earlier = number_on(lines->pdata[i - 2]);
        if (earlier && number_on(lines->pdata[i]) == earlier + 1)
            counting++;
    }
    return counting >= FEWEST_NUMBER_LINES && counting >= lines->len / 4;
}

/* A paste loses the Markdown that people put around a tool's lines, and what
 * rendering it does to them. It leaves alone what a tool may have printed itself. */

#define FENCE "```"
#define LONGEST_MARKED_LINE 2048

static void emit(Unwrapper *unwrapper, const Line *original, const char *text)
{
    Line line = *original;
    line.text = text;
    line.length = strlen(text);
    landmark_follow(text, &unwrapper->in_output);
    unwrapper->after_blank = line.length == 0;
    unwrapper->handler(&line, unwrapper->data);
}

/* A rendered page shows one space for several, and googletest pads its tags with them. */
static void restore_gtest_tag(char **text)
{
    static const char *const tags[][2] = {
        {"[ RUN ]", "[ RUN      ]"},     {"[ OK ]", "[       OK ]"},
        {"[ FAILED ]", "[  FAILED  ]"},  {"[ PASSED ]", "[  PASSED  ]"},
        {"[ SKIPPED ]", "[  SKIPPED ]"},
    };
    for (size_t i = 0; *text && i < G_N_ELEMENTS(tags); i++) {
        const char *rest = text_after(*text, tags[i][0]);
        if (pattern_match("^(?:\\[[^]]+\\])* (?:[\\w/]+\\.\\w|\\d+ test)", rest, NULL))
            text_take(text, g_strconcat(tags[i][1], rest, NULL));
    }
}

/* Takes off a bullet, a heading's mark, emphasis or a code span that stands around a landmark. */
static void strip_marks(Unwrapper *unwrapper, char **text)
{
    const char *landmark = landmark_find(*text);
    if (!landmark || landmark == *text)
        return;
    g_autofree char *marks = g_strndup(*text, (gsize)(landmark - *text));
    if (!pattern_match("^(?:(?:[-*]|\\d+[.)]|\\[[ xX]\\]|#{2,6}) +|[`*_] ?|<\\w+>)+$", marks, NULL))
        return;
    unwrapper->in_span =
        strchr(marks, '`') && !g_str_has_suffix(landmark, "`") && !strstr(landmark, "` ");
    text_take(text, pattern_replace("(?:`|(?<!\\*)\\*\\*|</?\\w+>)+$", landmark, ""));
}

/* Returns whether the text ended in a mark that closes code, which is then taken off. */
static bool strip_closing_mark(Unwrapper *unwrapper, char **text)
{
    Match match;
    bool closes = pattern_match("(?:```+|(?:</code>|</pre>)+)$", *text, &match);
    if (!closes && unwrapper->in_span)
        closes = pattern_match("`$", *text, &match);
    if (!closes)
        return false;
    (*text)[match.spans[0][0]] = '\0';
    g_strchomp(*text);
    unwrapper->in_span = false;
    return true;
}

/* Hands the line to the handler. A fence that shares the line gets one of its own. */
static void markdown_feed(Unwrapper *unwrapper, const Line *line)
{
    if (line->length > LONGEST_MARKED_LINE) {
        emit(unwrapper, line, line->text);
        return;
    }
    if (pattern_match("^(?:```+[\\w+-]*|~~~(?:[a-z]+)?|(?:</?(?:pre|code)>)+)$", line->text,
                      NULL)) {
        emit(unwrapper, line, FENCE);
        return;
    }
    /* Output that was pasted without a fence ends at the next heading of the issue's form. */
    if (unwrapper->after_blank && pattern_match("^### [A-Z][a-z]+(?: [a-z]+)*$", line->text, NULL))
        emit(unwrapper, line, FENCE);
    Match opening;
    g_autofree char *text = g_strdup(line->text);
    if (pattern_match("^(?:```+|<pre>(?:<code>)?) *", line->text, &opening)) {
        emit(unwrapper, line, FENCE);
        text_set(&text, match_rest(&opening));
    }
    bool closes = strip_closing_mark(unwrapper, &text);
    if (!unwrapper->in_output)
        strip_marks(unwrapper, &text);
    restore_gtest_tag(&text);
    emit(unwrapper, line, text);
    if (closes)
        emit(unwrapper, line, FENCE);
}

/* A longer text is no paste, and has shown its prefixes by then. */
#define HEAD_BYTES (256 * KIB)
#define MOST_LINKS 32

Unwrapper *unwrapper_new(LineHandler *handler, void *data)
{
    Unwrapper *unwrapper = g_new(Unwrapper, 1);
    *unwrapper = (Unwrapper){.handler = handler, .data = data, .head = g_string_new(NULL)};
    return unwrapper;
}

static void unwrap_line(const Line *wrapped, void *data)
{
    Unwrapper *unwrapper = data;
    if (unwrapper->has_number_lines && pattern_match("^\\d+$", wrapped->text, NULL))
        return;

    Line line = *wrapped;
    const char *rest = prefixes_skip(unwrapper->prefixes, wrapped->text);
    if (rest != wrapped->text) {
        line.indent = strspn(rest, " \t");
        line.text = rest + line.indent;
        line.length -= (size_t)(line.text - wrapped->text);
    }
    /* A line with a time stamp is as a machine wrote it. */
    if (unwrapper->is_paste && !line.stamp)
        markdown_feed(unwrapper, &line);
    else
        unwrapper->handler(&line, unwrapper->data);
}

static void collect_line(const Line *line, void *texts)
{
    if (line->length)
        g_ptr_array_add(texts, g_strdup(line->text));
}

static void learn_from_head(Unwrapper *unwrapper)
{
    g_autoptr(GString) head = g_steal_pointer(&unwrapper->head);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    lines_each(head->str, head->len, collect_line, texts);
    unwrapper->has_number_lines = prefixes_are_lines(texts);
    unwrapper->prefixes = prefixes_find(texts);

    /* The lines of a long, plain log go straight to the handler. */
    if (unwrapper->is_paste || unwrapper->prefixes || unwrapper->has_number_lines)
        lines_init(&unwrapper->lines, unwrap_line, unwrapper);
    else
        lines_init(&unwrapper->lines, unwrapper->handler, unwrapper->data);
    lines_feed(&unwrapper->lines, head->str, head->len);
}

void unwrapper_feed(Unwrapper *unwrapper, char *bytes, size_t length)
{
    if (!unwrapper->head) {
        lines_feed(&unwrapper->lines, bytes, length);
        return;
    }
    g_string_append_len(unwrapper->head, bytes, (gssize)length);
    if (unwrapper->head->len >= HEAD_BYTES)
        learn_from_head(unwrapper);
}

/* The raw text is searched, because a copy of GitHub's page hides the job's address in the links
 * that cleaning a line removes. */
static GStrv job_links_in(const char *text)
{
    GStrv links = NULL;
    Match match;
    while (strv_count(links) < MOST_LINKS &&
           pattern_match("(https?://[\\w.:/-]{1,300}?/(?:actions/runs/(?:\\d+/job/)?|runs/|"
                         "checks\\?check_run_id=)\\d+)",
                         text, &match)) {
        g_autofree char *link = match_group(&match, 1);
        strv_add_once(&links, link);
        text = match_rest(&match);
    }
    return links;
}

GStrv unwrapper_finish(Unwrapper *unwrapper)
{
    GStrv links = NULL;
    if (unwrapper->head) {
        unwrapper->is_paste = true;
        links = job_links_in(unwrapper->head->str);
        learn_from_head(unwrapper);
    }
    lines_finish(&unwrapper->lines);
    g_strfreev(unwrapper->prefixes);
    g_free(unwrapper);
    return links;
}
