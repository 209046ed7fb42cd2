/* ctest's result lines. A test's output follows its line under --output-on-failure, and comes
 * before it under -V. */
#include "output/ctest.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "failure/command_key.h"
#include "failure/complaints.h"
#include "failure/diagnose.h"
#include "output/inner_cases.h"
#include "output/reading.h"

#include <signal.h>

#define MOST_ALTERNATIVES 16
#define MOST_RESULT_CHARS (LIMIT_MESSAGE_CHARS / 2)
#define MOST_RUNNING 16 /* The verbose output of this many tests is held at full size. */

typedef struct {
    Reading *reading;
    Failure *failed; /* whose output follows */
    GString *result; /* its whole result line, of which its message may be only the start */
    Excerpt *output;
    GHashTable *verbose; /* under -V, the Excerpt of each test's number */
    gint64 first_line;   /* of this run of ctest */
    gint64 running;      /* tests that have started and not ended */
    bool started, in_summary;
} CtestReader;

static TestEnding ending_of(const char *outcome)
{
    static const struct {
        const char *word;
        TestEnding ending;
    } endings[] = {
        {"Timeout", {ENDING_TIMEOUT}},          {"SegFault", {ENDING_SIGNAL, SIGSEGV}},
        {"aborted", {ENDING_SIGNAL, SIGABRT}},  {"Illegal", {ENDING_SIGNAL, SIGILL}},
        {"Numerical", {ENDING_SIGNAL, SIGFPE}}, {"Bus error", {ENDING_SIGNAL, SIGBUS}},
        {"killed", {ENDING_SIGNAL, SIGKILL}},   {"terminated", {ENDING_SIGNAL, SIGTERM}},
        {"Exception", {ENDING_SIGNAL}},         {"Not Run", {ENDING_NOT_RUN}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
        if (text_has_nocase(outcome, endings[i].word))
            return endings[i].ending;
    /* ctest does not show the exit code. */
    return (TestEnding){ENDING_EXIT};
}

static void read_case_at_fault(const GtestCases *cases, Failure *failure)
{
    ARRAY_EACH (Failure, failed_case, cases->failures) {
        if (!text_equal(failed_case->fault.signature, failure->fault.signature))
            continue;
        failure->fault.command = case_without_device(failed_case->what.test_case);
        device_complete(&failure->what.device, &failed_case->what.device);
        return;
    }
}

static Criterion criterion_of(const char *outcome)
{
    if (text_has(outcome, "Error regular expression found"))
        return CRITERION_FORBIDDEN_OUTPUT;
    if (text_has(outcome, "Required regular expression not found"))
        return CRITERION_MISSING_OUTPUT;
    return CRITERION_EXIT_CODE;
}

/* A log's own pattern is never run. Each of its alternatives that is plain text is looked for. */
static void read_forbidden_lines(const char *result, const char *output, Fault *fault)
{
    g_autofree char *regex = pattern_capture("Regex=\\[(.*)\\]", result);
    g_auto(GStrv) alternatives = g_strsplit(text_or(regex, ""), "|", MOST_ALTERNATIVES);
    STRV_EACH (alternative, alternatives) {
        g_autofree char *plain =
            pattern_capture("^(?:\\[.*?\\]|\\W)*+([\\w :]{3,})(?![*?])", *alternative);
        const char *found = plain ? strstr(output, plain) : NULL;
        if (!found)
            continue;
        g_autofree char *line = text_first_line(text_line_start(output, found));
        details_add_remark(fault, line);
    }
}

/* The case that was running stands for the command that hung. */
static void read_hang(const GtestCases *cases, Fault *fault)
{
    fault->kind = KIND_TIMEOUT;
    if (!cases->failures->len)
        return;
    const Failure *last = cases->failures->pdata[cases->failures->len - 1];
    if (cases->died_silently)
        fault->command = case_without_device(last->what.test_case);
}

void ctest_diagnose(const Excerpt *output, const char *result, Failure *failure)
{
    test_name_read_device(failure->what.name, &failure->what.device);
    EndingType ending = fault_ending(&failure->fault).type;
    if (ending == ENDING_NOT_RUN) {
        failure->fault.kind = KIND_INFRASTRUCTURE;
        return;
    }
    g_autoptr(GtestCases) cases = gtest_read(output, NO_ENDING);
    /* Where ctest shows the output, it prints a blank line even for a test that was silent. */
    bool shows_output = output->text->len > 0;
    if (ending == ENDING_TIMEOUT) {
        read_hang(cases, &failure->fault);
        if (shows_output)
            complaints_read_progress(output, false, &failure->fault);
        return;
    }
    if (failure->fault.criterion == CRITERION_FORBIDDEN_OUTPUT)
        read_forbidden_lines(result, output->text->str, &failure->fault);
    /* A wrapper hides the signal, and compares what the dead program printed with a match file. */
    if (cases->died_silently && ending != ENDING_SIGNAL)
        fault_set_ending(&failure->fault, (TestEnding){ENDING_SIGNAL});
    bool has_report = diagnose(output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    /* A script under `cmake -P` fails its checks in the words of a failed configuration. */
    if (failure->fault.kind == KIND_CONFIGURE &&
        !text_has(output->text->str, "Configuring incomplete"))
        failure->fault.kind = KIND_CHECK;
    if (shows_output)
        complaints_read_progress(output, has_report, &failure->fault);
    cases_read(output, cases, &failure->fault);
    failure->fault.command =
        pattern_capture("(?m)^FAIL: (.+ :: .+) \\(\\d+ of \\d+\\)$", output->text->str);
    if (!failure->fault.command)
        read_case_at_fault(cases, failure);
}

static void add_test(CtestReader *ctest, Failure *failure)
{
    ctest_diagnose(ctest->output, ctest->result->str, failure);
    tools_read_seeds(ctest->reading, ctest->output->text->str, &failure->what);
    reading_add(ctest->reading, failure);
}

static void add_verbose_cases(G_GNUC_UNUSED gpointer number, gpointer output, gpointer reading)
{
    g_autoptr(GtestCases) cases = gtest_read(output, NO_ENDING);
    while (cases->failures->len)
        reading_add(reading, g_ptr_array_steal_index(cases->failures, 0));
}

static void end_failed_test(CtestReader *ctest)
{
    g_autoptr(Failure) failure = g_steal_pointer(&ctest->failed);
    if (failure && !reading_repeats(ctest->reading, failure->what.name, ctest->output))
        add_test(ctest, g_steal_pointer(&failure));
    excerpt_clear(ctest->output);
}

static void end_output(void *state)
{
    CtestReader *ctest = state;
    end_failed_test(ctest);
    /* Without its result line, a test's failed cases are all that is known. */
    g_hash_table_foreach(ctest->verbose, add_verbose_cases, ctest->reading);
    g_hash_table_remove_all(ctest->verbose);
    ctest->in_summary = false;
}

static void read_pass(CtestReader *ctest, const Line *line, const char *name)
{
    /* Under --repeat until-pass, a retry's line has no count. A test that needed one is no control.
     */
    if (g_ascii_isdigit(*line->text))
        passes_add(ctest->reading->passes, name, strlen(name));
    else
        reading_retract(ctest->reading, name, ctest->first_line);
}

static Failure *failure_of_result(const Line *line, const char *name, const char *outcome)
{
    Failure *failure = failure_create(RUNNER_CTEST, name, line->number);
    fault_set_ending(&failure->fault, ending_of(outcome));
    failure->fault.message = text_shorten(line->text, MOST_RESULT_CHARS);
    Match match;
    if (fault_ending(&failure->fault).type == ENDING_TIMEOUT &&
        pattern_match("(\\d+)\\.\\d+ sec", outcome, &match))
        failure->what.timeout = match_number(&match, 1);
    return failure;
}

static bool read_result(CtestReader *ctest, const Line *line)
{
    static const char result[] =
        "^(?:\\d+/\\d+ +)?Test +#(\\d+): (.+?) \\.+ *(?=Passed|\\*\\*\\*|\\w.*\\*\\*\\*)";
    Match match;
    if (!strstr(line->text, "Test ") || !pattern_match(result, line->text, &match))
        return false;
    end_failed_test(ctest);
    ctest->reading->testing = true;
    ctest->running -= ctest->running > 0;

    /* What failed inside a test that passed was expected to, so its output is dropped. */
    g_autoptr(Excerpt) output = NULL;
    g_hash_table_steal_extended(ctest->verbose, GINT_TO_POINTER(match_number(&match, 1)), NULL,
                                (gpointer *)&output);
    g_autofree char *name = match_group(&match, 2);
    const char *outcome = match_rest(&match);
    if (text_after(outcome, "Passed")) {
        read_pass(ctest, line, name);
        return true;
    }
    if (strstr(outcome, "Skipped") || strstr(outcome, "Disabled"))
        return true;

    ctest->failed = failure_of_result(line, name, outcome);
    g_string_assign(ctest->result, line->text);
    if (fault_ending(&ctest->failed->fault).type == ENDING_EXIT)
        ctest->failed->fault.criterion = criterion_of(outcome);
    if (output) {
        excerpt_free(ctest->output);
        ctest->output = g_steal_pointer(&output);
    }
    return true;
}

static bool read_summary(CtestReader *ctest, const Line *line)
{
    Match match;
    /* People paste the rows of the summary without its heading. */
    bool pasted_row = ctest->reading->pasted && !ctest->failed && strstr(line->text, " - ") &&
                      pattern_match("\\((?:Failed|SEGFAULT|Timeout|ILLEGAL|\\w+ aborted)(?:\\)|$)",
                                    line->text, NULL);
    if ((!ctest->in_summary && !pasted_row) ||
        !pattern_match("^\\d+ - (.+) \\(([^()]+)(?:\\)|$)", line->text, &match))
        return false;
    g_autofree char *name = match_group(&match, 1);
    g_autofree char *outcome = match_group(&match, 2);
    ctest->reading->step_explained = true;
    if (reading_find(ctest->reading, name))
        return true;
    Failure *failure = failure_of_result(line, name, outcome);
    ctest_diagnose(ctest->output, line->text, failure);
    reading_add_listed(ctest->reading, failure);
    return true;
}

static bool read_verbose(CtestReader *ctest, const Line *line)
{
    char *rest = NULL;
    gpointer number = GINT_TO_POINTER(strtol(line->text, &rest, 10));
    if (rest[0] != ':' || (rest[1] && rest[1] != ' '))
        return false;
    Excerpt *output = g_hash_table_lookup(ctest->verbose, number);
    if (!output && ctest->failed)
        return false;
    /* A paste may begin in the middle of a test. Until ctest shows itself, such a line is kept for
     * a result line that may follow, and the other readers see it too. */
    ctest->started |= text_after(rest, ": [") != NULL;
    if (!ctest->started && !output && g_hash_table_size(ctest->verbose) >= MOST_RUNNING)
        return false;
    if (!output) {
        output = excerpt_new();
        g_hash_table_insert(ctest->verbose, number, output);
    }
    ctest->reading->testing |= ctest->started;
    if (g_hash_table_size(ctest->verbose) <= MOST_RUNNING || output->text->len < LIMIT_LINE_BYTES)
        excerpt_add(output, rest + 1 + strspn(rest + 1, " \t"), line->number);
    return ctest->started;
}

static bool starts_test(const char *text)
{
    return text_after(text, "Start ") && pattern_match("^Start +\\d+: ", text, NULL);
}

static bool ends_tests(const CtestReader *ctest, const char *text)
{
    if (text_after(text, "The following tests "))
        return true;
    bool is_running = ctest->started || ctest->failed;
    return is_running && g_ascii_isdigit(*text) && strstr(text, "% tests passed");
}

/* ctest ends each required pattern with a newline, in the middle of its result line. */
static bool continues_result(CtestReader *ctest, const char *text)
{
    Fault *fault = &ctest->failed->fault;
    GString *result = ctest->result;
    if (fault->criterion != CRITERION_MISSING_OUTPUT || g_str_has_suffix(result->str, " sec") ||
        result->len >= MOST_RESULT_CHARS)
        return false;
    g_string_append_printf(result, " %s", text);
    text_take(&fault->message, text_shorten(result->str, MOST_RESULT_CHARS));
    return true;
}

/* Under -V, ctest announces each test with a line that could otherwise be a test's own. */
static bool announces_test(const CtestReader *ctest, const char *text)
{
    return ctest->failed && text_after(text, "test ") && pattern_match("^test \\d+$", text, NULL) &&
           strstr(ctest->output->text->str, "Test timeout computed to be");
}

static bool feed(void *state, const Line *line)
{
    CtestReader *ctest = state;
    const char *text = line->text;
    if (g_ascii_isdigit(*text) &&
        (read_result(ctest, line) || read_verbose(ctest, line) || read_summary(ctest, line)))
        return true;
    if (text_after(text, "Test ") && read_result(ctest, line))
        return true;
    Match time;
    if (text_after(text, "Total Test time") &&
        pattern_match("\\(real\\) = +(\\d{1,9})", text, &time))
        ctest->reading->seconds += match_number(&time, 1) + 1;

    if (announces_test(ctest, text)) {
        end_failed_test(ctest);
        return true;
    }

    bool starts_ctest = text_after(text, "Test project ");
    if (starts_ctest)
        ctest->first_line = line->number;
    if (starts_ctest || starts_test(text)) {
        end_failed_test(ctest);
        ctest->running += !starts_ctest;
        Passes *passes = ctest->reading->passes;
        passes->workers = MAX(passes->workers, ctest->running);
        ctest->started = true;
        ctest->reading->testing = true;
        return true;
    }
    if (ends_tests(ctest, text)) {
        /* One blank line is the summary's own. */
        if (text_equal(ctest->output->text->str, "\n"))
            excerpt_clear(ctest->output);
        end_output(ctest);
        ctest->in_summary = strstr(text, "FAILED");
        ctest->started = false;
        return true;
    }
    if (ctest->failed && !continues_result(ctest, text))
        excerpt_add(ctest->output, text, line->number);
    return ctest->failed;
}

static void end_step(void *state)
{
    ((CtestReader *)state)->running = 0;
}

static ReaderMode mode(const void *state)
{
    return ((const CtestReader *)state)->failed ? READER_IN_TEST : READER_WAITS;
}

static void *start(void *reading)
{
    CtestReader ctest = {reading, .result = g_string_new(NULL), .output = excerpt_new(),
                         .verbose = g_hash_table_new_full(NULL, NULL, NULL, excerpt_free)};
    return g_memdup2(&ctest, sizeof ctest);
}

static void free_reader(void *state)
{
    CtestReader *ctest = state;
    g_string_free(ctest->result, TRUE);
    excerpt_free(ctest->output);
    g_hash_table_unref(ctest->verbose);
    g_free(ctest);
}

const Reader ctest_reader = {
    .first_bytes = "0123456789ST",
    .start = start,
    .free = free_reader,
    .feed = {[FEED_LINE] = feed},
    .mode = mode,
    .end = {[END_OF_OUTPUT] = end_output, [END_OF_STEP] = end_step},
};
