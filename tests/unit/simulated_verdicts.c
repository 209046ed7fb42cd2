#include "check.h"

#include "output/lit_block.h"
#include "result/verdict.h"

#define RAN                                                                                        \
    "# RUN: at line 2\n/b/Output/t.cpp.tmp.out\n# executed command: /b/Output/t.cpp.tmp.out\n"
#define ENDED(code) "# error: command failed with exit status: " #code "\n"
#define THREW(type, what)                                                                          \
    RAN "# | terminate called after throwing an instance of '" type "'\n# |   what():  " what      \
        "\n" ENDED(-6)
#define SAW_LEAK                                                                                   \
    "# executed command: FileCheck t.cpp\n"                                                        \
    "# | t.cpp:3:15: error: CHECK-NOT: excluded string found in input\n"                           \
    "# | zeEventCreate = 2 \\---> zeEventDestroy = 1 ---> LEAK = 1\n"                              \
    "# | Check file: t.cpp\n" ENDED(1)

static const char refusal[] =
    THREW("sycl::_V1::exception", "Required aspect fp64 is not supported");
static const char assertion[] =
    RAN "# | t.cpp:9: int main(): Assertion `*P == 42' failed.\n" ENDED(-6);
static const char leak[] = RAN SAW_LEAK;

static Failure *read_failure(const char *output)
{
    g_autoptr(Excerpt) block = excerpt_from_text(output, strlen(output));
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(failure_free);
    lit_block_read(block, "FAIL", "SYCL :: t.cpp", 0, failures);
    assert_int_equal(failures->len, 1);
    return g_ptr_array_steal_index(failures, 0);
}

/* NULL stands for a pass here. */
static Judgement judge(const char *in_ci, const char *here, bool simulated)
{
    g_autoptr(Failure) expected = read_failure(in_ci);
    g_autoptr(Observation) seen = NULL;
    if (here)
        seen = observation_failed(read_failure(here), here);
    else
        seen = observation_new(OUTCOME_PASSED, "");
    seen->simulated = simulated;
    return verdict_judge(expected, seen);
}

static Verdict verdict_on_same_output(const char *output, bool simulated)
{
    Judgement judgement = judge(output, output, simulated);
    g_free(judgement.reason);
    return judgement.verdict;
}

TEST(only_what_needs_no_kernel_is_reproduced)
{
    static const struct {
        const char *output;
        Verdict simulated;
    } failures[] = {
        {refusal, VERDICT_REPRODUCED},
        {leak, VERDICT_REPRODUCED},
        {RAN "# | t.cpp:4:2: error: no member named 'x'\n" ENDED(1), VERDICT_REPRODUCED},
        {RAN "# | Stack dump:\n# | #1 0x7f12 IGC::Emit(int) (/lib/libigc.so.1+0x99)\n" ENDED(-11),
         VERDICT_REPRODUCED},
        {RAN "# | Stack dump:\n# | #1 0x7f12 verify(int) (/b/t.out+0x99)\n" ENDED(-11),
         VERDICT_INCONCLUSIVE},
        {RAN "# | t.cpp:9: Failure\n# | Value of: urDeviceGetInfo(device, mask)\n" ENDED(1),
         VERDICT_REPRODUCED},
        {RAN "# | t.cpp:9: Failure\n# | Value of: urEventGetInfo(event, status)\n" ENDED(1),
         VERDICT_INCONCLUSIVE},
        {assertion, VERDICT_INCONCLUSIVE},
        {RAN ENDED(-11), VERDICT_INCONCLUSIVE},
        {THREW("std::runtime_error", "wrong sum"), VERDICT_INCONCLUSIVE},
        {THREW("sycl::_V1::exception", "20 (UR_RESULT_ERROR_DEVICE_LOST)"), VERDICT_INCONCLUSIVE},
        {RAN ENDED(1) SAW_LEAK, VERDICT_INCONCLUSIVE},
    };
    EACH_CASE (failure, failures) {
        assert_int_equal(verdict_on_same_output(failure->output, false), VERDICT_REPRODUCED);
        assert_int_equal(verdict_on_same_output(failure->output, true), failure->simulated);
    }
}

TEST(a_test_that_submits_nothing_needs_no_kernel)
{
    static const struct {
        const char *output;
        Submissions submissions;
        Verdict verdict;
    } rows[] = {
        {assertion, SUBMISSIONS_NONE, VERDICT_REPRODUCED},
        {assertion, SUBMISSIONS_SOME, VERDICT_INCONCLUSIVE},
        {RAN ENDED(-11), SUBMISSIONS_NONE, VERDICT_REPRODUCED},
        {RAN ENDED(-11), SUBMISSIONS_SOME, VERDICT_INCONCLUSIVE},
        {RAN ENDED(1), SUBMISSIONS_NONE, VERDICT_INCONCLUSIVE},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Observation) seen = observation_failed(read_failure(row->output), row->output);
        seen->simulated = true;
        seen->submissions = row->submissions;
        Judgement judgement = verdict_judge(seen->failure, seen);
        assert_int_equal(judgement.verdict, row->verdict);
        g_free(judgement.reason);
    }
}

TEST(the_reason_says_when_cis_failure_is_gone)
{
    static const struct {
        const char *in_ci, *here;
        bool gone;
    } pairs[] = {
        {refusal, NULL, true},    {refusal, assertion, true}, {leak, NULL, true},
        {leak, assertion, false}, {assertion, NULL, false},
    };
    EACH_CASE (pair, pairs) {
        Judgement judgement = judge(pair->in_ci, pair->here, true);
        assert_int_equal(judgement.verdict, VERDICT_INCONCLUSIVE);
        assert_int_equal(text_has(judgement.reason, "no longer shows"), pair->gone);
        g_free(judgement.reason);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_needs_no_kernel_is_reproduced),
        cmocka_unit_test(a_test_that_submits_nothing_needs_no_kernel),
        cmocka_unit_test(the_reason_says_when_cis_failure_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
