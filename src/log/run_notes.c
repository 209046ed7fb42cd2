/* What runners print about a run as a whole: its random seed, and how long it took or was allowed.
 */
#include "log/scanner.h"

#define CATCH2_SEED "Randomness seeded to: "
#define GTEST_SEED "Note: Randomizing tests' orders with a seed of "
#define MOST_SECONDS 1000000

static gint64 number_after(const char *text, const char *mark)
{
    const char *at = g_strrstr(text, mark);
    if (!at)
        return 0;
    return CLAMP(g_ascii_strtoll(at + strlen(mark), NULL, 10), 0, G_MAXUINT32);
}

static void add_time(const Scanner *scanner, gint64 whole_seconds)
{
    TestStep *step = log_last_step(scanner->log);
    if (step)
        step->seconds = MIN(step->seconds + whole_seconds + 1, MOST_SECONDS);
}

bool run_notes_feed(Scanner *scanner, const Line *line)
{
    const char *text = line->text;
    Match match;
    if (scanner->ctest.failed && !text_after(text, "Total Test time"))
        return false;
    if (text_after(text, CATCH2_SEED))
        scanner->seed = number_after(text, CATCH2_SEED);
    else if (text_after(text, GTEST_SEED))
        scanner->seed = number_after(text, GTEST_SEED);
    else if (text_after(text, "[==========]") &&
             pattern_match("\\((\\d{1,9}) ms total\\)$", text, &match))
        add_time(scanner, match_number(&match, 1) / 1000);
    else if (text_after(text, "T") &&
             pattern_match("^(?:Testing Time:|Total Test time \\(real\\) =) +(\\d{1,9})", text,
                           &match))
        add_time(scanner, match_number(&match, 1));
    return false;
}

/* Under ctest, googletest's seed can reach it again as a variable, and Catch2's cannot. */
static void read_seed_under_ctest(const Scanner *scanner, Test *test)
{
    const char *output = scanner->ctest.output->text->str;
    test->ci_run.seed = number_after(output, CATCH2_SEED);
    gint64 shuffle = number_after(output, GTEST_SEED);
    TestStep *step = log_last_step(scanner->log);
    if (!shuffle || !step || map_get(step->environment, "GTEST_RANDOM_SEED"))
        return;
    strv_addf(&step->environment, "GTEST_RANDOM_SEED=%" G_GINT64_FORMAT, shuffle);
}

void run_notes_complete(const Scanner *scanner, Test *test)
{
    if (test_runner(test) == RUNNER_CTEST)
        read_seed_under_ctest(scanner, test);
    else if (test_runner(test) == RUNNER_GTEST || test_runner(test) == RUNNER_CATCH2)
        test->ci_run.seed = scanner->seed;
}

/* `timeout` ends with 124 when it has stopped its command, and with it the case that was running.
 */
void run_notes_end_step(const Scanner *scanner, const char *error_line)
{
    const Log *log = scanner->log;
    const TestStep *step = log_last_step(log);
    if (!step || !step->time_limit || !log->failures->len || !text_has(error_line, "code 124"))
        return;
    Failure *last = log->failures->pdata[log->failures->len - 1];
    if (last->what.step == log->steps->len && last->fault.kind == KIND_CRASH &&
        !basis_is_firm(last->fault.basis))
        failure_set_timeout(last, step->time_limit);
}
