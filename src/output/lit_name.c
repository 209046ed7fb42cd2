#include "output/lit_name.h"

#include "base/text.h"

Failure *lit_failure_from_name(const char *code, const char *test, gint64 line)
{
    Failure *failure = failure_create(RUNNER_LIT, test, line);
    failure->fault.message =
        g_strdup_printf("%s: %.500s", text_or(code, "FAIL"), text_or(failure->what.name, ""));
    if (text_equal(code, "XPASS"))
        failure->fault.kind = KIND_UNEXPECTED_PASS;
    if (text_equal(code, "TIMEOUT"))
        failure_set_timeout(failure, 0);
    TestId id = test_id(test);
    if (id.program)
        test_set_runner(&failure->what, RUNNER_GTEST);
    failure->what.program = test_id_program(id);
    failure->what.test_case = test_id_case(id);
    test_name_read_device(test, &failure->what.device);
    return failure;
}
