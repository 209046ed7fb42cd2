/* ctest's Testing/Temporary/LastTest.log. It has each test's output and verdict, but not how the
 * test ended. */
#include "base/pattern.h"
#include "base/text.h"
#include "failure/diagnose.h"
#include "output/ctest.h"
#include "output/reading.h"

#define END_OF_TEST "<end of output>"

typedef struct {
    Reading *reading;
    char *test; /* whose entry is open */
    gint64 line;
    enum { BEFORE_OUTPUT, IN_OUTPUT, AFTER_OUTPUT } part;
    Excerpt *output;
} CtestLogReader;

/* ctest's own line, if the text has that too, gives the ending and may lack the output. */
static void add_failure(const CtestLogReader *log)
{
    Failure *known = reading_find(log->reading, log->test);
    if (known) {
        if (!known->fault.signature && test_runner(&known->what) == RUNNER_CTEST)
            ctest_diagnose(log->output, "", known);
        return;
    }
    Failure *failure = failure_create(RUNNER_CTEST, log->test, log->line);
    failure->fault.message = g_strdup("Test Failed.");
    ctest_diagnose(log->output, "", failure);
    tools_read_seeds(log->reading, log->output->text->str, &failure->what);
    reading_add_listed(log->reading, failure);
}

static void close_entry(CtestLogReader *log)
{
    g_clear_pointer(&log->test, g_free);
    excerpt_clear(log->output);
}

/* An entry that was cut off before its verdict failed only if its output says so. */
static void end_output(void *state)
{
    CtestLogReader *log = state;
    g_auto(Fault) fault = {0};
    if (log->test && diagnose(log->output, 0, OUTPUT_OF_ANYTHING, &fault))
        add_failure(log);
    close_entry(log);
}

/* A test that was skipped is said to pass, so none is taken as a control. */
static void read_verdict(CtestLogReader *log, const char *text)
{
    if (text_after(text, "Test Fail"))
        add_failure(log);
    if (text_after(text, "Test Fail") || text_after(text, "Test Pass"))
        close_entry(log);
}

static bool feed_block(void *state, const Line *line)
{
    CtestLogReader *log = state;
    const char *text = line->text;
    if (text_after(text, "```") || text_after(text, "##[") ||
        pattern_match("^\\d+/\\d+ Test(?:ing)?: ", text, NULL)) {
        end_output(log);
        return false;
    }
    if (log->part == AFTER_OUTPUT)
        read_verdict(log, text);
    else if (text_equal(text, END_OF_TEST))
        log->part = AFTER_OUTPUT;
    else if (log->part == IN_OUTPUT)
        excerpt_add(log->output, text, line->number);
    else if (text_after(text, "-----"))
        log->part = IN_OUTPUT;
    return true;
}

static bool feed(void *state, const Line *line)
{
    CtestLogReader *log = state;
    /* A paste may begin inside an entry. */
    if (text_equal(line->text, END_OF_TEST))
        reading_end(log->reading, END_OF_OUTPUT);
    if (!g_ascii_isdigit(*line->text) || log->reading->in_test || !strstr(line->text, " Test: "))
        return false;
    log->test = pattern_capture("^\\d+/\\d+ Test: (.+)", line->text);
    log->line = line->number;
    log->part = BEFORE_OUTPUT;
    log->reading->testing |= log->test != NULL;
    return log->test;
}

static ReaderMode mode(const void *state)
{
    return ((const CtestLogReader *)state)->test ? READER_IN_TEST : READER_WAITS;
}

static void *start(void *reading)
{
    return g_memdup2(&(CtestLogReader){reading, .output = excerpt_new()}, sizeof(CtestLogReader));
}

static void free_reader(void *state)
{
    excerpt_free(((CtestLogReader *)state)->output);
    g_free(state);
}

const Reader ctest_log_reader = {
    .first_bytes = "123456789<",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_BLOCK] = feed_block, [FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_OUTPUT] = end_output},
};
