#include "output/lit_name.h"

#include "base/text.h"

Failure *lit_failure_from_name(const char *code, const char *test, gint64 line)
{
    Failure *failure = failure_create(RUNNER_LIT, test, line);
    failure->message =
        g_strdup_printf("%s: %.500s", text_or(code, "FAIL"), text_or(failure->test, ""));
    if (text_equal(code, "XPASS"))
        failure->kind = KIND_UNEXPECTED_PASS;
    if (text_equal(code, "TIMEOUT"))
        failure_set_timeout(failure, 0);
    TestId id = test_id(test);
    if (id.program)
        failure->runner = RUNNER_GTEST;
    failure->program = test_id_program(id);
    failure->test_case = test_id_case(id);
    test_name_read_device(test, &failure->device);
    return failure;
}
