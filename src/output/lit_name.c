#include "output/lit_name.h"

#include "base/pattern.h"
#include "base/text.h"
#include "failure/command_key.h"

/* lit writes Suite/Case for Suite.Case, and `?` in a filter matches both. A shard names no case. */
static char *case_in_lit_name(const char *name)
{
    if (pattern_match("^\\d+/\\d+$", name, NULL))
        return NULL;
    if (strchr(name, '.'))
        return g_strdup(name);
    return text_replace(name, "/", "?");
}

Failure *lit_failure_from_name(const char *code, const char *test, gint64 line)
{
    Failure *failure = failure_create(RUNNER_LIT, test, line);
    failure->message =
        g_strdup_printf("%s: %.500s", text_or(code, "FAIL"), text_or(failure->test, ""));
    if (text_equal(code, "XPASS"))
        failure->kind = KIND_UNEXPECTED_PASS;
    if (text_equal(code, "TIMEOUT"))
        failure_set_timeout(failure, 0);
    /* A googletest case is not a file, and lit puts "./" before its binary. */
    Match match;
    if (pattern_match("(?: :: |/)\\.?/([\\w-]+)(?:\\.exe)?/([\\w./]+)$", test, &match)) {
        g_autofree char *name = match_group(&match, 2);
        failure->runner = RUNNER_GTEST;
        failure->program = match_group(&match, 1);
        failure->test_case = case_in_lit_name(name);
    }
    command_read_device_from_name(test, &failure->device);
    return failure;
}
