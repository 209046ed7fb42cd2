#include "result/verdict.h"
#include "check.h"

#define ASSERTED(text)                                                                             \
    .fault.kind = KIND_ASSERTION, .fault.signature = "assertion: " text, .fault.status = "SIGABRT"
#define CRASHED(signal) .fault.kind = KIND_CRASH, .fault.status = (signal)
#define TIMED_OUT(seconds)                                                                         \
    .fault.kind = KIND_TIMEOUT, .fault.status = "timeout", .what.timeout = (seconds)

static void expect(const char *name, const Failure *ci, const Observation *seen, Verdict verdict,
                   Likeness match)
{
    Judgement judgement = verdict_judge(ci, seen);
    g_autofree char *reason = judgement.reason;
    g_autofree char *actual = g_strjoin(" ", name, verdict_names[judgement.verdict],
                                        likeness_names[judgement.match], NULL);
    g_autofree char *wanted =
        g_strjoin(" ", name, verdict_names[verdict], likeness_names[match], NULL);
    assert_string_equal(actual, wanted);
    if (verdict == VERDICT_INCONCLUSIVE)
        assert_non_null(reason);
    if (match == LIKENESS_NAME || match == LIKENESS_STATUS)
        assert_true(text_has(reason, "cause unconfirmed"));
}

TEST(failures_are_compared)
{
    struct {
        const char *name;
        Failure ci, here;
        Verdict verdict;
        Likeness match;
    } cases[] = {
        {"same", {ASSERTED("a")}, {ASSERTED("a")}, VERDICT_REPRODUCED, LIKENESS_SIGNATURE},
        {"another assertion", {ASSERTED("a")}, {ASSERTED("b")}, VERDICT_DIFFERENT},
        {"another file",
         {ASSERTED("0"), .fault.place = "a.c:1"},
         {ASSERTED("0"), .fault.place = "/src/b.c:1"},
         VERDICT_REPRODUCED,
         LIKENESS_STATUS},
        {"a bare abort", {ASSERTED("a")}, {CRASHED("SIGABRT")}, VERDICT_DIFFERENT},
        {"among others",
         {ASSERTED("a")},
         {ASSERTED("b"), .fault.also = WORDS("assertion: a")},
         VERDICT_REPRODUCED,
         LIKENESS_SIGNATURE},
        {"no device aborts too",
         {CRASHED("SIGABRT")},
         {.fault.kind = KIND_INFRASTRUCTURE, .fault.status = "SIGABRT"},
         VERDICT_INCONCLUSIVE},
        {"one signal",
         {CRASHED("SIGSEGV"), .fault.command = "t"},
         {CRASHED("SIGSEGV"), .fault.command = "t"},
         VERDICT_REPRODUCED,
         LIKENESS_STATUS},
        {"two signals", {CRASHED("SIGSEGV")}, {CRASHED("SIGABRT")}, VERDICT_DIFFERENT},
        {"another command",
         {CRASHED("SIGSEGV"), .fault.command = "t 1"},
         {CRASHED("SIGSEGV"), .fault.command = "t 2"},
         VERDICT_DIFFERENT},
        {"only a name",
         {.fault.kind = KIND_UNKNOWN},
         {ASSERTED("a")},
         VERDICT_REPRODUCED,
         LIKENESS_NAME},
        {"a name, and it does not compile",
         {.fault.kind = KIND_UNKNOWN},
         {.fault.kind = KIND_COMPILE},
         VERDICT_INCONCLUSIVE},
        {"another target",
         {.what.runner_or_phase = PHASE_BUILD, .fault.kind = KIND_COMPILE, .what.name = "a.o"},
         {.what.runner_or_phase = PHASE_BUILD, .fault.kind = KIND_COMPILE, .what.name = "b.o"},
         VERDICT_INCONCLUSIVE},
        {"no symbols here",
         {CRASHED("SIGSEGV"), .fault.signature = "crash: @ f < g"},
         {CRASHED("SIGSEGV")},
         VERDICT_REPRODUCED,
         LIKENESS_STATUS},
        {"another stack",
         {CRASHED("SIGSEGV"), .fault.signature = "crash: @ f < g"},
         {CRASHED("SIGSEGV"), .fault.signature = "crash: @ h < g"},
         VERDICT_DIFFERENT},
        {"hung as long", {TIMED_OUT(600)}, {TIMED_OUT(600)}, VERDICT_REPRODUCED, LIKENESS_STATUS},
        {"stopped sooner", {TIMED_OUT(600)}, {TIMED_OUT(5)}, VERDICT_INCONCLUSIVE},
        {"hung instead", {ASSERTED("a")}, {TIMED_OUT(600)}, VERDICT_DIFFERENT},
        {"XPASS here only",
         {ASSERTED("a")},
         {.fault.kind = KIND_UNEXPECTED_PASS},
         VERDICT_INCONCLUSIVE},
        {"XPASS in both",
         {.fault.kind = KIND_UNEXPECTED_PASS},
         {.fault.kind = KIND_UNEXPECTED_PASS},
         VERDICT_REPRODUCED,
         LIKENESS_SIGNATURE},
        {"CI's own outage",
         {.fault.kind = KIND_INFRASTRUCTURE},
         {ASSERTED("a")},
         VERDICT_INCONCLUSIVE},
    };
    EACH_CASE (row, cases)
        expect(row->name, &row->ci,
               &(Observation){.outcome = OUTCOME_FAILED, .failure = &row->here}, row->verdict,
               row->match);
}

TEST(a_pass_needs_cis_command_to_have_run)
{
    Failure ci = {ASSERTED("a"), .fault.command = "t.out interop"};
    Observation seen = {
        .outcome = OUTCOME_PASSED, .lists_commands = true, .commands = WORDS("t.out")};
    g_autofree char *doubt = verdict_other_command(&ci, &seen);
    assert_true(text_has(doubt, "did not run here"));
    seen.commands = WORDS("t.out interop | FileCheck t.cpp");
    assert_null(verdict_other_command(&ci, &seen));
    expect("it did", &ci, &seen, VERDICT_NOT_REPRODUCED, LIKENESS_NONE);
    seen.doubt = "the check did not take effect";
    expect("in doubt", &ci, &seen, VERDICT_INCONCLUSIVE, LIKENESS_NONE);
}

TEST(an_expected_failure_answers_only_an_unexpected_pass)
{
    Observation seen = {.outcome = OUTCOME_EXPECTED_FAILURE};
    expect("XFAIL", &(Failure){ASSERTED("a")}, &seen, VERDICT_INCONCLUSIVE, LIKENESS_NONE);
    expect("XPASS in CI", &(Failure){.fault.kind = KIND_UNEXPECTED_PASS}, &seen,
           VERDICT_NOT_REPRODUCED, LIKENESS_NONE);
    seen.doubt = "a variable of CI's is not replayed";
    expect("in doubt", &(Failure){.fault.kind = KIND_UNEXPECTED_PASS}, &seen, VERDICT_INCONCLUSIVE,
           LIKENESS_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failures_are_compared),
        cmocka_unit_test(a_pass_needs_cis_command_to_have_run),
        cmocka_unit_test(an_expected_failure_answers_only_an_unexpected_pass)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
