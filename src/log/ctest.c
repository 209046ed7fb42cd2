/* This file reads ctest's result lines. A test's output follows its line under --output-on-failure,
 * and comes before it under -V. */
#include "log/ctest.h"

#include "base/limits.h"
#include "failure/command_key.h"
#include "failure/complaints.h"
#include "failure/details.h"
#include "log/scanner.h"
#include "output/inner_cases.h"

#include <signal.h>

#define MOST_ALTERNATIVES 16
#define MOST_RUNNING 16 /* The verbose output of this many tests is held at full size. */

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

static void read_case_at_fault(const GtestReader *cases, Failure *failure)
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
static void read_forbidden_lines(const char *output, Fault *fault)
{
    g_autofree char *regex = pattern_capture("Regex=\\[(.*)\\]", fault->message);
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
static void read_hang(const GtestReader *cases, Fault *fault)
{
    fault->kind = KIND_TIMEOUT;
    if (!cases->failures->len)
        return;
    const Failure *last = cases->failures->pdata[cases->failures->len - 1];
    if (cases->died_silently)
        fault->command = case_without_device(last->what.test_case);
}

void ctest_diagnose(const Excerpt *output, Failure *failure)
{
    test_name_read_device(failure->what.name, &failure->what.device);
    EndingType ending = fault_ending(&failure->fault).type;
    if (ending == ENDING_NOT_RUN) {
        failure->fault.kind = KIND_INFRASTRUCTURE;
        return;
    }
    g_autoptr(GtestReader) cases = gtest_read(output, NULL);
    /* Where ctest shows the output, it prints a blank line even for a test that was silent. */
    bool shows_output = output->text->len > 0;
    if (ending == ENDING_TIMEOUT) {
        read_hang(cases, &failure->fault);
        if (shows_output)
            complaints_read_progress(output, false, &failure->fault);
        return;
    }
    if (failure->fault.criterion == CRITERION_FORBIDDEN_OUTPUT)
        read_forbidden_lines(output->text->str, &failure->fault);
    /* A wrapper hides the signal, and compares what the dead program printed with a match file. */
    if (cases->died_silently && ending != ENDING_SIGNAL)
        fault_set_ending(&failure->fault, (TestEnding){ENDING_SIGNAL});
    bool has_report = diagnose(output, 0, OUTPUT_OF_FAILURE, &failure->fault);
    if (shows_output)
        complaints_read_progress(output, has_report, &failure->fault);
    cases_read(output, cases, &failure->fault);
    failure->fault.command =
        pattern_capture("(?m)^FAIL: (.+ :: .+) \\(\\d+ of \\d+\\)$", output->text->str);
    if (!failure->fault.command)
        read_case_at_fault(cases, failure);
}

static void add_verbose_cases(G_GNUC_UNUSED gpointer number, gpointer output, gpointer scanner)
{
    g_autoptr(GtestReader) cases = gtest_read(output, NULL);
    while (cases->failures->len)
        scanner_add(scanner, g_ptr_array_steal_index(cases->failures, 0));
}

static void end_failed_test(Scanner *scanner)
{
    CtestState *ctest = &scanner->ctest;
    g_autoptr(Failure) failure = g_steal_pointer(&ctest->failed);
    if (failure && !scanner_seen_before(scanner, failure->what.name, ctest->output)) {
        ctest_diagnose(ctest->output, failure);
        scanner_add(scanner, g_steal_pointer(&failure));
    }
    excerpt_clear(ctest->output);
}

void ctest_end_output(Scanner *scanner)
{
    end_failed_test(scanner);
    /* Without its result line, a test's failed cases are all that is known. */
    g_hash_table_foreach(scanner->ctest.verbose, add_verbose_cases, scanner);
    g_hash_table_remove_all(scanner->ctest.verbose);
    scanner->ctest.in_summary = false;
}

/* Returns what the test with this number printed under -V, or NULL. */
static Excerpt *take_verbose_output(CtestState *ctest, gint64 number)
{
    gpointer output = NULL;
    g_hash_table_steal_extended(ctest->verbose, GINT_TO_POINTER(number), NULL, &output);
    return output;
}

static void read_pass(Scanner *scanner, const Line *line, const char *name)
{
    /* Under --repeat until-pass, a retry's line has no count. A test that needed one is no control.
     */
    if (g_ascii_isdigit(*line->text))
        passes_add(scanner->passes, name, strlen(name));
    else
        scanner_retract(scanner, name, scanner->ctest.first_line);
}

static Failure *failure_of_result(const Line *line, const char *name, const char *outcome)
{
    Failure *failure = failure_create(RUNNER_CTEST, name, line->number);
    fault_set_ending(&failure->fault, ending_of(outcome));
    failure->fault.message = text_shorten(line->text, LIMIT_MESSAGE_CHARS / 2);
    Match match;
    if (fault_ending(&failure->fault).type == ENDING_TIMEOUT &&
        pattern_match("(\\d+)\\.\\d+ sec", outcome, &match))
        failure->what.timeout = match_number(&match, 1);
    return failure;
}

static bool read_result(Scanner *scanner, const Line *line)
{
    static const char result[] =
        "^(?:\\d+/\\d+ +)?Test +#(\\d+): (.+?) \\.+ *(?=Passed|\\*\\*\\*|\\w.*\\*\\*\\*)";
    CtestState *ctest = &scanner->ctest;
    Match match;
    if (!strstr(line->text, "Test ") || !pattern_match(result, line->text, &match))
        return false;
    end_failed_test(scanner);
    scanner->testing = true;
    order_note_end(scanner->order);

    /* What failed inside a test that passed was expected to, so its output is dropped. */
    g_autoptr(Excerpt) output = take_verbose_output(ctest, match_number(&match, 1));
    g_autofree char *name = match_group(&match, 2);
    const char *outcome = match_rest(&match);
    if (text_after(outcome, "Passed")) {
        read_pass(scanner, line, name);
        return true;
    }
    if (strstr(outcome, "Skipped") || strstr(outcome, "Disabled"))
        return true;

    ctest->failed = failure_of_result(line, name, outcome);
    if (fault_ending(&ctest->failed->fault).type == ENDING_EXIT)
        ctest->failed->fault.criterion = criterion_of(outcome);
    if (output) {
        excerpt_free(ctest->output);
        ctest->output = g_steal_pointer(&output);
    }
    return true;
}

static bool read_summary(Scanner *scanner, const Line *line)
{
    Match match;
    /* People paste the rows of the summary without its heading. */
    bool pasted_row =
        !scanner->from_runner && !scanner->ctest.failed && strstr(line->text, " - ") &&
        pattern_match("\\((?:Failed|SEGFAULT|Timeout|ILLEGAL|\\w+ aborted)\\)", line->text, NULL);
    if ((!scanner->ctest.in_summary && !pasted_row) ||
        !pattern_match("^\\d+ - (.+) \\(([^()]+)\\)", line->text, &match))
        return false;
    g_autofree char *name = match_group(&match, 1);
    g_autofree char *outcome = match_group(&match, 2);
    scanner->step_explained = true;
    if (g_hash_table_contains(scanner->by_name, name))
        return true;
    Failure *failure = failure_of_result(line, name, outcome);
    ctest_diagnose(scanner->ctest.output, failure);
    scanner_add(scanner, failure);
    return true;
}

static bool read_verbose(Scanner *scanner, const Line *line)
{
    CtestState *ctest = &scanner->ctest;
    char *rest = NULL;
    gpointer number = GINT_TO_POINTER(strtol(line->text, &rest, 10));
    if (rest[0] != ':' || (rest[1] && rest[1] != ' '))
        return false;
    Excerpt *output = g_hash_table_lookup(ctest->verbose, number);
    if (!output && ctest->failed)
        return false;
    /* A paste may begin in the middle of a test. Until ctest shows itself, such a line is kept for
     * a result line that may follow, and the other recognisers see it too. */
    ctest->started |= text_after(rest, ": [") != NULL;
    if (!ctest->started && !output && g_hash_table_size(ctest->verbose) >= MOST_RUNNING)
        return false;
    if (!output) {
        output = excerpt_new();
        g_hash_table_insert(ctest->verbose, number, output);
    }
    scanner->testing |= ctest->started;
    if (g_hash_table_size(ctest->verbose) <= MOST_RUNNING || output->text->len < LIMIT_LINE_BYTES)
        excerpt_add(output, rest + 1 + strspn(rest + 1, " \t"), line->number);
    return ctest->started;
}

static bool read_numbered_line(Scanner *scanner, const Line *line)
{
    if (read_result(scanner, line))
        return true;
    if (read_verbose(scanner, line))
        return true;
    return read_summary(scanner, line);
}

static bool starts_test(const char *text)
{
    return text_after(text, "Start ") && pattern_match("^Start +\\d+: ", text, NULL);
}

static bool ends_tests(const CtestState *ctest, const char *text)
{
    if (text_after(text, "The following tests "))
        return true;
    bool is_running = ctest->started || ctest->failed;
    return is_running && g_ascii_isdigit(*text) && strstr(text, "% tests passed");
}

/* ctest ends each required pattern with a newline, in the middle of its result line. */
static bool continues_result(Failure *failed, const char *text)
{
    if (!failed || failed->fault.criterion != CRITERION_MISSING_OUTPUT ||
        g_str_has_suffix(failed->fault.message, " sec") ||
        strlen(failed->fault.message) >= LIMIT_MESSAGE_CHARS / 2)
        return false;
    g_autofree char *whole = g_strjoin(" ", failed->fault.message, text, NULL);
    text_take(&failed->fault.message, text_shorten(whole, LIMIT_MESSAGE_CHARS / 2));
    return true;
}

/* Under -V, ctest announces each test with a line that could otherwise be a test's own. */
static bool announces_test(const CtestState *ctest, const char *text)
{
    return ctest->failed && text_after(text, "test ") && pattern_match("^test \\d+$", text, NULL) &&
           strstr(ctest->output->text->str, "Test timeout computed to be");
}

bool ctest_feed(Scanner *scanner, const Line *line)
{
    CtestState *ctest = &scanner->ctest;
    const char *text = line->text;
    if (g_ascii_isdigit(*text) && read_numbered_line(scanner, line))
        return true;
    if (text_after(text, "Test ") && read_result(scanner, line))
        return true;

    if (announces_test(ctest, text)) {
        end_failed_test(scanner);
        return true;
    }

    bool starts_ctest = text_after(text, "Test project ");
    if (starts_ctest)
        ctest->first_line = line->number;
    if (starts_ctest || starts_test(text)) {
        end_failed_test(scanner);
        if (!starts_ctest)
            order_note_start(scanner->order);
        ctest->started = true;
        scanner->testing = true;
        return true;
    }
    if (ends_tests(ctest, text)) {
        /* One blank line is the summary's own. */
        if (text_equal(ctest->output->text->str, "\n"))
            excerpt_clear(ctest->output);
        ctest_end_output(scanner);
        ctest->in_summary = strstr(text, "FAILED");
        ctest->started = false;
        return true;
    }
    if (ctest->failed && !continues_result(ctest->failed, text))
        excerpt_add(ctest->output, text, line->number);
    return ctest->failed;
}
