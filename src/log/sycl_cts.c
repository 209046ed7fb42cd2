/* What intel/llvm's SYCL-CTS jobs print around each of the suite's Catch2 binaries. */
#include "log/scanner.h"

#define TIMEOUT_EXIT_CODE "124" /* The job starts each binary through timeout(1). */
#define SECONDS_IN_MINUTE 60

static char *status_of(const char *exit_code)
{
    if (text_equal(exit_code, "0"))
        return NULL;
    if (text_equal(exit_code, TIMEOUT_EXIT_CODE))
        return g_strdup("timeout");
    return failure_status(exit_code);
}

static void end_binary(Scanner *scanner, const char *exit_code, gint64 line)
{
    g_autofree char *status = status_of(exit_code);
    catch2_exited(scanner->catch2, status, line);
    Match limit;
    if (!pattern_match("\\btimeout (\\d{1,4})m ", scanner->step.script->str, &limit))
        return;
    ARRAY_EACH (Failure, failure, scanner->catch2->failures)
        if (failure->fault.kind == KIND_TIMEOUT)
            failure->what.timeout = match_number(&limit, 1) * SECONDS_IN_MINUTE;
}

static bool read_start(Scanner *scanner, const char *text)
{
    if (!text_after(text, "##[group]logs/") && !text_after(text, "build-cts/bin/") &&
        !text_after(text, "Running test_"))
        return false;
    g_autofree char *program = pattern_capture("[/ ](test_\\w+)(?:\\.log)?$", text);
    if (program)
        catch2_start(scanner->catch2, program);
    return program;
}

static bool has_failure_of(const Log *log, const char *program)
{
    ARRAY_EACH (Failure, failure, log->failures)
        if (text_equal(failure->what.program, program))
            return true;
    return false;
}

/* The job ends with a list of the binaries that failed, which is all that some people paste. */
static bool read_summary(Scanner *scanner, const Line *line)
{
    Match match;
    if (!text_after(line->text, "logs/") ||
        !pattern_match("^logs/(test_\\w+)\\.log:exit code: (\\d+)$", line->text, &match))
        return false;
    g_autofree char *program = match_group(&match, 1);
    g_autofree char *exit_code = match_group(&match, 2);
    if (has_failure_of(scanner->log, program))
        return true;
    catch2_start(scanner->catch2, program);
    end_binary(scanner, exit_code, line->number);
    return true;
}

bool sycl_cts_feed(Scanner *scanner, const Line *line)
{
    if (read_start(scanner, line->text) || read_summary(scanner, line))
        return true;
    const char *exit_code = text_after(line->text, "exit code: ");
    if (!exit_code || !scanner->catch2->program || !pattern_match("^\\d+$", exit_code, NULL))
        return false;
    end_binary(scanner, exit_code, line->number);
    return true;
}
