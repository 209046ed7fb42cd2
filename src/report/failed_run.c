#include "report/failed_run.h"

#include "base/files.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/shell.h"
#include "base/text.h"
#include "output/lit_block.h"

#define LONGEST_COMMAND 300
#define LARGEST_LOG_SEARCHED (64 * MIB)

/* A result keeps only the end of the output, which may start after the RUN line. */
static char *last_run_line(const TestResult *test)
{
    const char *output = text_or(test->output, "");
    g_autoptr(Excerpt) block = excerpt_from_text(output, strlen(output));
    g_auto(GStrv) lines = lit_block_run_lines(block);
    if (!lines)
        return g_strdup(test->observed.fault.command);
    g_autofree char *line = message_without_directories(lines[strv_count(lines) - 1], "");
    return pattern_replace("\\s+", line, " ");
}

static char *command_of(const TestResult *test)
{
    const Test *what = &test->expected.what;
    if (test_phase(&test->observed.what) != PHASE_TEST || !what->name)
        return NULL;
    const char *program = what->program ? text_basename(what->program) : NULL;
    if (test_runner(what) == RUNNER_CTEST)
        return shell_join(WORDS("ctest", "-R", what->name));
    if (test_runner(what) == RUNNER_CATCH2)
        return program ? shell_join(WORDS(program, what->name)) : NULL;
    g_autofree char *in_name = test_id_case(test_id(what->name));
    const char *test_case = text_or(what->test_case, in_name);
    if (!program || !test_case)
        return test_id(what->name).under_lit ? last_run_line(test) : NULL;
    g_autofree char *filter = case_without_device(test_case);
    return g_strdup_printf("%s --gtest_filter=%s", program, filter);
}

char *failed_run_command(const TestResult *test)
{
    g_autofree char *command = command_of(test);
    return command ? text_shorten(command, LONGEST_COMMAND) : NULL;
}

char *failed_run_lines(const TestResult *test)
{
    const Fault *fault = &test->observed.fault;
    if (!fault->signature && fault->last_words)
        return strv_join("\n", fault->last_words);
    if (!fault->message)
        return NULL;
    /* A report has FileCheck's input already. */
    g_autofree char *message = pattern_replace("(?s)\\nInput was: .*", fault->message, "");
    g_autofree char *brief = message_without_directories(message, "");
    return case_without_device(brief);
}

static char *first_log_with(char *const *logs, const char *words)
{
    STRV_EACH (path, *words ? logs : NULL) {
        g_autofree char *text = file_read(*path, LARGEST_LOG_SEARCHED, NULL, NULL);
        if (text_has(text, words))
            return g_strdup(*path);
    }
    return NULL;
}

char *failed_run_log(const Result *result, const TestResult *test)
{
    if (!result->directory)
        return NULL;
    g_auto(GStrv) logs = directory_glob(result->directory, "*.log");
    char *log = first_log_with(logs, text_or(test->output, ""));
    if (log)
        return log;
    /* A runner may have put a mark before each line, or shown another of the test's runs. */
    g_autofree char *line = text_first_line(text_or(test->observed.fault.message, ""));
    return first_log_with(logs, line);
}
