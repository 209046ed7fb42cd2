/* lit's stream: its result lines, the blocks of output between them, and its closing lists. */
#include "output/lit.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "output/lit_block.h"
#include "output/lit_names.h"

#define STARS "********************"
#define COUNT_OF_RESULT " \\(\\d+ of \\d+[^)]*\\)$"

typedef struct {
    Reading *reading;
    char *code, *test; /* of the latest result line */
    gint64 line;
    bool in_block, muted, command_failed;
    gint64 passed_line; /* Reading.lines_with_text at the latest pass */
    Excerpt *block;

    const char *listed_code; /* set inside one of lit's lists of failures */
    bool lists_passes;

    LitTally *tally;                 /* NULL unless it is wanted */
    GString *tallied;                /* its list that the heading at hand stands for */
    bool named_a_pass, was_filtered; /* in the present run of lit */
} LitReader;

static void add_failures_of_block(LitReader *lit)
{
    if (lit->muted || reading_repeats(lit->reading, lit->test, lit->block))
        return;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    lit_block_read(lit->block, lit->code, lit->test, lit->line, found);
    ARRAY_EACH (Failure, failure, found)
        reading_add(lit->reading, failure);

    /* The summary may name the shard, whose cases are known now. */
    if (found->len && test_id(lit->test).shards)
        reading_add_name(lit->reading, lit->test);
}

static void end_block(void *state)
{
    LitReader *lit = state;
    if (lit->in_block)
        add_failures_of_block(lit);
    else if (lit->code)
        reading_add(lit->reading, lit_failure_from_name(lit->code, lit->test, lit->line));
    lit->in_block = false;
    g_clear_pointer(&lit->code, g_free);
    g_clear_pointer(&lit->test, g_free);
    excerpt_clear(lit->block);
}

static const struct {
    const char *heading;
    const char *code;
} failure_lists[] = {
    {"Failed", "FAIL"},
    {"Failing", "FAIL"},
    {"Timed Out", "TIMEOUT"},
    {"Unresolved", "UNRESOLVED"},
    {"Unexpectedly Passed", "XPASS"},
    {"Unexpected Passing", "XPASS"},
};

static char *name_without_remark(const char *text)
{
    g_auto(GStrv) names = lit_names_in_item(text);
    if (!names)
        return g_strdup(text);
    return g_strdup(names[0]);
}

static void read_listed_failures(LitReader *lit, const char *text, gint64 line)
{
    g_auto(GStrv) names = NULL;
    if (lit->reading->pasted && !reading_find(lit->reading, text))
        names = lit_names_in_item(text);
    if (!names)
        strv_add(&names, text);
    STRV_EACH (name, names)
        if (!reading_find(lit->reading, *name))
            reading_add_listed(lit->reading, lit_failure_from_name(lit->listed_code, *name, line));
    lit->reading->step_explained = true;
}

/* Returns the result code of the tests that a heading lists, or NULL when they did not fail. */
static const char *code_of_heading(const char *words)
{
    if (g_str_has_suffix(words, "Expectedly Failed"))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(failure_lists); i++)
        if (g_str_has_suffix(words, failure_lists[i].heading))
            return failure_lists[i].code;
    return NULL;
}

static GString *tallied_under(LitTally *tally, const char *heading)
{
    if (text_equal(heading, "Expectedly Failed"))
        return tally->failed_as_marked;
    if (text_equal(heading, "Unsupported") || text_equal(heading, "Skipped"))
        return tally->skipped;
    return NULL;
}

static void tally_name(GString *list, const char *text)
{
    g_autofree char *name = pattern_replace(COUNT_OF_RESULT, text, "");
    if (list->len < LIMIT_CAPTURE_BYTES)
        g_string_append_printf(list, "%s\n", name);
}

static bool read_heading(LitReader *lit, const Line *line)
{
    Match match;
    if (!pattern_match("^(.*?) Tests \\(\\d+\\):?", line->text, &match))
        return false;
    g_autofree char *words = match_group(&match, 1);
    lit->reading->summarised = true;
    lit->listed_code = code_of_heading(words);
    lit->lists_passes = text_equal(words, "Passed");
    lit->named_a_pass |= lit->lists_passes;
    lit->tallied = lit->tally ? tallied_under(lit->tally, words) : NULL;
    if (!lit->listed_code)
        return false;
    end_block(lit);
    /* A rendered page may have run the whole list into one line. */
    const char *rest = match_rest(&match);
    if (strstr(rest, " :: "))
        read_listed_failures(lit, rest + strspn(rest, " "), line->number);
    return true;
}

static bool is_in_list(const LitReader *lit)
{
    return lit->listed_code || lit->lists_passes || lit->tallied;
}

static bool read_names(LitReader *lit, const Line *line)
{
    const char *text = line->text;
    if (line->length > LONGEST_LINE_OF_NAMES)
        return false;
    if (text_after(text, "Testing Time: ")) {
        Match time;
        lit->reading->summarised = true;
        if (pattern_match("^Testing Time: +(\\d{1,9})", text, &time))
            lit->reading->seconds += match_number(&time, 1) + 1;
    }
    /* Under a filter, nothing says that a test is among those that were counted. */
    if (lit->tally && !lit->named_a_pass && !lit->was_filtered)
        lit->tally->hides_passes |=
            pattern_match("^(?:Passed|Expected Passes) *: +[1-9]", text, NULL);
    /* In a machine's log, the last byte rules out nearly every line. */
    bool ends_in_colon = text[line->length - 1] == ':';
    if ((!lit->reading->pasted || lit->reading->is_routine) && !is_in_list(lit) && !ends_in_colon)
        return false;
    if (strstr(text, " Tests (") && read_heading(lit, line))
        return true;

    if (!strstr(text, " :: ")) {
        /* A list goes on after a remark in brackets, or the dots that stand for rows left out. */
        if (lit->reading->pasted &&
            pattern_match("^(?:\\.{3}|\\xE2\\x80\\xA6|[(<[].*[])>])$", text, NULL))
            return false;
        lit->listed_code = NULL;
        if (!strstr(text, " Tests (")) {
            lit->lists_passes = false;
            lit->tallied = NULL;
        }
        return false;
    }
    if (lit->listed_code) {
        read_listed_failures(lit, text, line->number);
        return true;
    }
    if (lit->lists_passes) {
        passes_add_listed(lit->reading->passes, text, line->length);
        return true;
    }
    if (lit->tallied)
        tally_name(lit->tallied, text);
    return false;
}

static bool is_passing_result(const char *text)
{
    return text_after(text, "PASS: ") || text_after(text, "UNSUPPORTED: ") ||
           text_after(text, "XFAIL: ") || text_after(text, "SKIPPED: ") ||
           text_after(text, "FLAKYPASS: ");
}

static bool is_failing_result(const char *text, Match *match)
{
    return strchr("FTUX", *text) &&
           pattern_match(
               "^(FAIL|TIMEOUT|XPASS|UNRESOLVED): (.+ :: .+?)( \\(\\d+ of \\d+[^)]*\\).*)?$", text,
               match);
}

static bool is_header(const char *text, Match *match)
{
    return *text == '*' && pattern_match("^\\*+ TEST '(.+)' FAILED \\*+$", text, match);
}

/* A block that was cut off ends at whatever clearly comes after it. */
static bool follows_block(const char *text)
{
    if (is_passing_result(text))
        return pattern_match(" :: .* of \\d+\\)$", text, NULL);
    return text_after(text, "```") || text_after(text, "##[error]") ||
           text_after(text, "Failed Tests (") || is_failing_result(text, NULL) ||
           is_header(text, NULL);
}

static bool feed_block(void *state, const Line *line)
{
    LitReader *lit = state;
    const char *text = line->text;
    if (!lit->in_block)
        return false;
    if (follows_block(text)) {
        end_block(lit);
        return false;
    }
    /* Without headers, only lit's closing dashes part one pasted block from the next. */
    lit->command_failed |= text_has(text, "error: command failed");
    bool ends_headless_block = !lit->code && lit->command_failed && text_equal(text, "--");
    if (text_equal(text, STARS) || ends_headless_block)
        end_block(lit);
    else
        excerpt_add(lit->block, text, line->number);
    return true;
}

static void start_block(LitReader *lit, const Line *line)
{
    lit->in_block = lit->reading->testing = true;
    lit->muted = lit->command_failed = false;
    if (!lit->code)
        lit->line = line->number;
}

static bool starts_headless_block(const char *text)
{
    return text_after(text, "# RUN: at line") || text_after(text, "# executed command: ") ||
           text_after(text, "# .---command") || text_after(text, "# | ") ||
           text_after(text, "Exit Code: ") || text_after(text, "Command Output (std") ||
           text_equal(text, "Script:") || text_equal(text, "Script(shard):") ||
           text_after(text, "$ \":\" \"RUN") || text_after(text, "$ \"env\" ") ||
           text_after(text, ": 'RUN: at line");
}

static void note_pass(LitReader *lit, const char *name)
{
    /* The line ends with a count, as in "(3 of 20)". */
    const char *count = strrchr(name, '(');
    if (count && count > name)
        passes_add(lit->reading->passes, name, (size_t)(count - 1 - name));
    /* A shard of a googletest binary stands for cases that it does not name. */
    if (lit->tally && !lit->named_a_pass) {
        g_autofree char *bare = pattern_replace(COUNT_OF_RESULT, name, "");
        lit->named_a_pass = test_id(bare).under_lit && !test_id(bare).shards;
    }
}

static void read_passing_result(LitReader *lit, const char *text)
{
    lit->passed_line = lit->reading->lines_with_text;
    if (text_after(text, "PASS: "))
        note_pass(lit, text_after(text, "PASS: "));
    else if (lit->tally && text_after(text, "XFAIL: "))
        tally_name(lit->tally->failed_as_marked, text_after(text, "XFAIL: "));
    else if (lit->tally && text_after(text, "UNSUPPORTED: "))
        tally_name(lit->tally->skipped, text_after(text, "UNSUPPORTED: "));
}

static void start_run(LitReader *lit, const char *text)
{
    Passes *passes = lit->reading->passes;
    Match match;
    if (pattern_match("^-- Testing: .*, (\\d{1,6}) (?:workers|threads)", text, &match))
        passes->workers = MAX(passes->workers, match_number(&match, 1));
    lit->named_a_pass = false;
    lit->was_filtered = pattern_match("^-- Testing: \\d+ of ", text, NULL);
}

static void read_failing_result(LitReader *lit, const Line *line, const Match *match)
{
    end_block(lit);
    lit->listed_code = NULL;
    lit->reading->testing = true;
    lit->code = match_group(match, 1);
    lit->test = match_group(match, 2);
    lit->line = line->number;
    /* lit's own count shows where the name ends. Without it, a person's remark may follow. */
    if (!match_has(match, 3) && lit->reading->pasted)
        text_take(&lit->test, name_without_remark(lit->test));
}

static void read_header(LitReader *lit, const Line *line, const Match *match)
{
    g_autofree char *test = match_group(match, 1);
    if (!text_equal(test, lit->test))
        end_block(lit);
    start_block(lit, line);
    text_set(&lit->test, test);
    text_set_if_unknown(&lit->code, "FAIL");
}

static bool feed(void *state, const Line *line)
{
    LitReader *lit = state;
    const char *text = line->text;
    Match match;
    if (!line->length)
        return false;
    if (is_passing_result(text) || text_after(text, "-- Testing: ")) {
        if (lit->code)
            end_block(lit);
        lit->listed_code = NULL;
        lit->reading->testing = true;
        if (*text == '-')
            start_run(lit, text);
        else
            read_passing_result(lit, text);
    } else if (is_failing_result(text, &match)) {
        read_failing_result(lit, line, &match);
    } else if (is_header(text, &match)) {
        read_header(lit, line, &match);
    } else if (starts_headless_block(text)) {
        start_block(lit, line);
        /* `lit -a` shows the output of passes and expected failures too. */
        lit->muted = lit->passed_line && lit->passed_line + 1 == lit->reading->lines_with_text;
        excerpt_add(lit->block, text, line->number);
    } else {
        return read_names(lit, line);
    }
    return true;
}

static ReaderMode mode(const void *state)
{
    const LitReader *lit = state;
    return lit->in_block || is_in_list(lit) ? READER_IS_OPEN : READER_WAITS;
}

static void *start(void *reading)
{
    return g_memdup2(&(LitReader){reading, .block = excerpt_new()}, sizeof(LitReader));
}

static void free_reader(void *state)
{
    LitReader *lit = state;
    excerpt_free(lit->block);
    g_free(lit);
}

const Reader lit_reader = {
    .first_bytes = "#$*-:CEFPSTUX",
    .last_bytes = ":",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_BLOCK] = feed_block, [FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_OUTPUT] = end_block},
};

Reading *lit_reading_new(LitTally *tally)
{
    Reading *reading = reading_new();
    reading->pasted = false;
    LitReader *lit = reading_add_reader(reading, &lit_reader, reading);
    lit->tally = tally;
    return reading;
}
