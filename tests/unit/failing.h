/* Failures and observations for tests, which come from text through the real recognisers. */
#pragma once

#include "check.h"
#include "log/log.h"
#include "result/verdict.h"

static inline Failure *only_failure_in(const char *text)
{
    g_autoptr(Log) log = log_parse(text, strlen(text));
    assert_int_equal(log->failures->len, 1);
    return failure_copy(log->failures->pdata[0]);
}

/* Returns lit's lines for one command that printed this and ended with this code. */
static inline char *lit_command(int line, const char *command, const char *output, int code)
{
    g_autofree char *quoted = text_replace(output, "\n", "\n# | ");
    GString *text = g_string_new(NULL);
    g_string_printf(text, "# RUN: at line %d\n%s\n# executed command: %s\n# | %s\n", line, command,
                    command, quoted);
    if (code)
        g_string_append_printf(text, "# error: command failed with exit status: %d\n", code);
    return g_string_free(text, FALSE);
}

static inline Failure *lit_failure(const char *result, const char *body)
{
    g_autofree char *text = g_strdup_printf(
        "%s: S :: t.cpp (1 of 1)\n******************** TEST 'S :: t.cpp' FAILED ********************\n"
        "%s\n--\n\n********************\n",
        result, body);
    return only_failure_in(text);
}

static inline Failure *program_failure(const char *output, int code)
{
    g_autofree char *body = lit_command(2, "/b/Output/t.out", output, code);
    return lit_failure("FAIL", body);
}

static inline Failure *ctest_failure(const char *output)
{
    g_autofree char *text = g_strdup_printf(
        "Test project /b\n1/1 Test #1: t .......***Failed    0.10 sec\n%s\n\n0%% tests passed\n",
        output);
    return only_failure_in(text);
}

static inline char *sample(const char *name)
{
    g_autofree char *path = g_build_filename("tests", "logs", name, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

/* Returns the verdict, its strength and its reason, as in "reproduced status: REASON". */
static inline char *verdict_in_words(const Failure *ci, const Observation *seen)
{
    Judgement judgement = verdict_judge(ci, seen);
    g_autofree char *reason = judgement.reason;
    g_autofree char *verdict =
        g_strjoin(" ", verdict_names[judgement.verdict], likeness_names[judgement.match], NULL);
    return g_strjoin(": ", verdict, reason, NULL);
}

/* The verdict in words must match the glob. */
static inline void assert_verdict(const char *what, const Failure *ci, const Observation *seen,
                                  const char *glob)
{
    g_assert(ci);
    g_autofree char *verdict = verdict_in_words(ci, seen);
    if (g_pattern_match_simple(glob, verdict))
        return;
    const Failure *here = &(Failure){0};
    if (seen->failure)
        here = seen->failure;
    print_error("%s\nin CI: %s\nhere: %s\n", what, text_or(ci->fault.signature, ""),
                text_or(here->fault.signature, ""));
    assert_string_equal(verdict, glob);
}

#define FAILED(failure) (&(Observation){OUTCOME_FAILED, (failure), .output = ""})
