/* ctest's result lines, with the output of --output-on-failure after them or of -V before. */
#include "log/ctest.h"

#include "base/limits.h"
#include "log/cases.h"
#include "log/command.h"
#include "log/scanner.h"

#include <signal.h>

#define MOST_RUNNING 16 /* tests whose verbose output is held at once, at full size */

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
        if (!text_equal(failed_case->signature, failure->signature))
            continue;
        failure->command = case_without_device(failed_case->test_case);
        device_complete(&failure->device, &failed_case->device);
        return;
    }
}

void ctest_diagnose(const Excerpt *output, Failure *failure)
{
    command_read_device_from_name(failure->test, &failure->device);
    EndingType ending = failure_ending(failure).type;
    if (ending == ENDING_TIMEOUT) {
        failure->kind = KIND_TIMEOUT;
        return;
    }
    if (ending == ENDING_NOT_RUN) {
        failure->kind = KIND_INFRASTRUCTURE;
        return;
    }
    g_autoptr(GtestReader) cases = gtest_read(output, NULL);
    /* A wrapper hides the signal, and compares what the dead program printed with a match file. */
    if (cases->died_silently && ending != ENDING_SIGNAL)
        failure_set_ending(failure, (TestEnding){ENDING_SIGNAL});
    diagnose(output, 0, EVIDENCE_TEST, failure);
    cases_read(output->text->str, cases, failure);
    failure->command =
        pattern_capture("(?m)^FAIL: (.+ :: .+) \\(\\d+ of \\d+\\)$", output->text->str);
    if (!failure->command)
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
    if (failure && !scanner_seen_before(scanner, failure->test, ctest->output)) {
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

static bool read_result(Scanner *scanner, const Line *line)
{
    CtestState *ctest = &scanner->ctest;
    Match match;
    if (!strstr(line->text, "Test ") ||
        !pattern_match(
            "^(?:\\d+/\\d+ +)?Test +#(\\d+): (.+?) \\.+ *(?=Passed|\\*\\*\\*|\\w.*\\*\\*\\*)",
            line->text, &match))
        return false;
    end_failed_test(scanner);
    scanner->testing = true;
    gpointer verbose = NULL;
    g_hash_table_steal_extended(ctest->verbose, GINT_TO_POINTER(match_number(&match, 1)), NULL,
                                &verbose);
    g_autoptr(Excerpt) output = verbose;
    const char *outcome = match_rest(&match);
    g_autofree char *name = match_group(&match, 2);
    /* Under --repeat until-pass, a retry's line has no count. */
    if (text_after(outcome, "Passed") && !g_ascii_isdigit(*line->text))
        scanner_retract(scanner, name, ctest->first_line);
    if (text_after(outcome, "Passed"))
        passes_add(scanner->passes, name, strlen(name));
    /* What failed inside a test that passed was expected to. */
    if (text_after(outcome, "Passed") || strstr(outcome, "Skipped") || strstr(outcome, "Disabled"))
        return true;

    ctest->failed = failure_create(RUNNER_CTEST, name, line->number);
    failure_set_ending(ctest->failed, ending_of(outcome));
    ctest->failed->message = text_shorten(line->text, LIMIT_MESSAGE_CHARS / 2);
    if (failure_ending(ctest->failed).type == ENDING_TIMEOUT &&
        pattern_match("(\\d+)\\.\\d+ sec", outcome, &match))
        ctest->failed->timeout = match_number(&match, 1);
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
    Failure *failure = failure_create(RUNNER_CTEST, name, line->number);
    failure_set_ending(failure, ending_of(outcome));
    failure->message = text_shorten(line->text, LIMIT_MESSAGE_CHARS / 2);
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
    if (!output)
        g_hash_table_insert(ctest->verbose, number, output = excerpt_new());
    scanner->testing |= ctest->started;
    if (g_hash_table_size(ctest->verbose) <= MOST_RUNNING || output->text->len < LIMIT_LINE_BYTES)
        excerpt_add(output, rest + 1 + strspn(rest + 1, " \t"), line->number);
    return ctest->started;
}

bool ctest_feed(Scanner *scanner, const Line *line)
{
    CtestState *ctest = &scanner->ctest;
    const char *text = line->text;
    if (g_ascii_isdigit(*text) &&
        (read_result(scanner, line) || read_verbose(scanner, line) || read_summary(scanner, line)))
        return true;
    if (text_after(text, "Test ") && read_result(scanner, line))
        return true;
    if (text_after(text, "Test project ") ||
        (text_after(text, "Start ") && pattern_match("^Start +\\d+: ", text, NULL))) {
        end_failed_test(scanner);
        if (*text == 'T')
            ctest->first_line = line->number;
        ctest->started = scanner->testing = true;
    } else if (text_after(text, "The following tests ") ||
               ((ctest->started || ctest->failed) && g_ascii_isdigit(*text) &&
                strstr(text, "% tests passed"))) {
        ctest_end_output(scanner);
        ctest->in_summary = strstr(text, "FAILED");
        ctest->started = false;
    } else if (ctest->failed) {
        excerpt_add(ctest->output, text, line->number);
    } else {
        return false;
    }
    return true;
}
