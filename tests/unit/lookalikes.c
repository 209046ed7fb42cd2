/* Each rule for two faults that print alike, both ways, on what real tools printed.
 *
 * tests/logs/faults/N.txt is a run of ctest and of lit in which each test fails in its Nth way. */
#include "base/pattern.h"
#include "failing.h"
#include "match/reread.h"

#define CERTAIN "reproduced signature"
#define WEAKER "reproduced status*"
#define DIFFERENT "different-failure*"
#define BEFORE_CASES "inconclusive: *before any case*"

static Failure *fault(const char *run, const char *test)
{
    g_autofree char *name = g_strdup_printf("faults/%s.txt", run);
    g_autofree char *text = sample(name);
    g_autoptr(Log) log = log_parse(text, strlen(text));
    ARRAY_EACH (Failure, failure, log->failures)
        if (text_equal(failure->what.name, test))
            return failure_copy(failure);
    g_error("%s does not fail in %s", test, name);
}

/* CI's side is as a replay gets it from a saved recipe. */
static Failure *saved_fault(const char *run, const char *test)
{
    Failure *failure = fault(run, test);
    text_take(&failure->fault.message, message_without_directories(failure->fault.message, ""));
    strv_replace(&failure->fault.also, NULL);
    failure_reread(failure);
    return failure;
}

static void assert_pair(const char *test, const char *in_ci, const char *here, const char *verdict)
{
    g_autoptr(Failure) ci = saved_fault(in_ci, test);
    g_autoptr(Failure) local = fault(here, test);
    g_autofree char *what = g_strdup_printf("%s, %s against %s", test, in_ci, here);
    assert_verdict(what, ci, FAILED(local), verdict);
}

/* The verdicts are for the first way against itself, the second and the third. */
typedef struct {
    const char *test, *verdicts[3];
} Row;

/* With the sides changed over, the verdict is the same but for its reason. */
static void assert_row(const Row *row)
{
    static const char *const runs[] = {"0", "1", "2"};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        if (!row->verdicts[i])
            continue;
        assert_pair(row->test, "0", runs[i], row->verdicts[i]);
        g_autofree char *verdict = pattern_replace("[ :*].*", row->verdicts[i], "*");
        if (!text_after(verdict, "inconclusive"))
            assert_pair(row->test, runs[i], "0", verdict);
    }
}

TEST(a_report_has_more_facts_than_its_words)
{
    const Row rows[] = {
        {"typed",
         {CERTAIN, DIFFERENT "T = long, and in CI with unsigned long", DIFFERENT "N = 4*"}},
        {"member", {CERTAIN, DIFFERENT "T = int*"}},
        {"lambda", {CERTAIN, DIFFERENT "int*double"}},
        {"code", {WEAKER, DIFFERENT, WEAKER}},
        {"function", {CERTAIN, DIFFERENT "in download, and in CI in upload"}},
        {"thrown", {CERTAIN, DIFFERENT "std::logic_error*std::out_of_range", DIFFERENT}},
        {"heading", {CERTAIN, DIFFERENT "no bar*", DIFFERENT}},
        {"S :: python.t", {CERTAIN, DIFFERENT}},
        {"wordless", {CERTAIN, DIFFERENT}},
        {"long", {CERTAIN, DIFFERENT, CERTAIN}},
        {"device", {CERTAIN, CERTAIN, DIFFERENT}},
        {"Trace.Words", {CERTAIN, DIFFERENT "download*upload*", CERTAIN}},
        {"Trace.Sizes", {CERTAIN, DIFFERENT "size 256*", WEAKER "size 64*"}},
        {"Remark", {CERTAIN, DIFFERENT "checksum*header*", CERTAIN}},
        {"Throws", {CERTAIN, DIFFERENT, CERTAIN}},
        {"S :: excluded.t", {CERTAIN, DIFFERENT "slow*", CERTAIN}},
    };
    EACH_CASE (row, rows)
        assert_row(row);
    assert_pair("typed", "0", "0-clang", CERTAIN);
    assert_pair("member", "0-clang", "0", CERTAIN);
    assert_pair("typed", "1", "0-clang", DIFFERENT);
}

TEST(how_far_a_test_got_is_a_fact)
{
    const Row rows[] = {
        {"crash", {WEAKER, DIFFERENT "before it had said anything*stage 2*", DIFFERENT "stage 1*"}},
        {"hang", {WEAKER, DIFFERENT, DIFFERENT}},
        {"S :: crash.t", {WEAKER, DIFFERENT, DIFFERENT}},
        {"S :: hang.t", {WEAKER, DIFFERENT, DIFFERENT}},
        {"staged", {CERTAIN, NULL, DIFFERENT}},
        {"chatty", {WEAKER, WEAKER, WEAKER}},
        {"sequence", {CERTAIN, DIFFERENT, CERTAIN}},
        {"Hangs", {WEAKER, DIFFERENT}},
        {"helper", {CERTAIN, DIFFERENT "downloading*", CERTAIN}},
        {"returns", {WEAKER, DIFFERENT "summed*filled*"}},
        {"S :: both.t", {WEAKER, DIFFERENT "program 1*program 2*"}},
    };
    EACH_CASE (row, rows)
        assert_row(row);
    assert_pair("crash", "0-verbose", "0", WEAKER);
    assert_pair("crash", "0-verbose", "1", DIFFERENT);
    /* Without --output-on-failure, the log does not show how far it got. */
    assert_pair("crash", "0-quiet", "0", WEAKER);
    assert_pair("crash", "0-quiet", "1", WEAKER);
}

TEST(progress_that_varies_here_is_no_fact)
{
    g_autoptr(Failure) ci = saved_fault("0", "crash");
    g_autoptr(Failure) first = fault("1", "crash");
    g_autoptr(Failure) second = fault("2", "crash");
    g_auto(VolatileOutput) volatiles = {0};
    Observation seen = {OUTCOME_FAILED, first, .volatiles = &volatiles};
    volatile_output_learn_from_rerun(&volatiles, &first->fault, &first->fault);
    assert_verdict("steady", ci, &seen, DIFFERENT);
    volatile_output_learn_from_rerun(&volatiles, &first->fault, &second->fault);
    assert_verdict("varying", ci, &seen, WEAKER);
}

TEST(a_trace_that_varies_here_is_no_fact)
{
    g_autoptr(Failure) ci = saved_fault("2", "Trace.Sizes");
    g_autoptr(Failure) first = fault("1", "Trace.Sizes");
    g_auto(VolatileOutput) volatiles = {0};
    volatile_output_learn_from_rerun(&volatiles, &first->fault, &ci->fault);
    assert_verdict("varying", ci, &(Observation){OUTCOME_FAILED, first, .volatiles = &volatiles},
                   CERTAIN);
}

TEST(only_the_check_that_ends_a_run_line_is_the_fault)
{
    const Row rows[] = {
        {"S :: wanted.t", {CERTAIN, DIFFERENT, DIFFERENT "SIGSEGV*SIGABRT"}},
        {"S :: grepped.t", {WEAKER, NULL, DIFFERENT}},
        {"S :: unwanted.t", {CERTAIN, DIFFERENT}},
    };
    EACH_CASE (row, rows)
        assert_row(row);
    g_autoptr(Failure) wanted = fault("0", "S :: wanted.t");
    g_autoptr(Failure) unwanted = fault("0", "S :: unwanted.t");
    assert_text(wanted->fault.signature, "check: CHECK third");
    assert_text(unwanted->fault.signature, "assertion: ok");
}

TEST(ctest_fails_a_test_for_one_of_several_causes)
{
    const Row rows[] = {
        {"exits", {CERTAIN, DIFFERENT "its exit code*FAIL_REGULAR_EXPRESSION"}},
        {"noisy", {CERTAIN, DIFFERENT, CERTAIN}},
        {"silent", {WEAKER}},
    };
    EACH_CASE (row, rows)
        assert_row(row);
    g_autoptr(Failure) missing = fault("1", "silent");
    g_autoptr(Failure) code = fault("1", "exits");
    assert_verdict("both are silent", missing, FAILED(code), DIFFERENT "PASS_REGULAR_EXPRESSION");
}

TEST(cases_inside_a_test_are_compared_one_by_one)
{
    const Row rows[] = {
        {"catch2-throws", {CERTAIN, DIFFERENT, CERTAIN}},
        {"S :: catch2.t", {CERTAIN, DIFFERENT, CERTAIN}},
        {"catch2-checks", {CERTAIN, DIFFERENT, CERTAIN}},
        {"catch2-sections", {CERTAIN, DIFFERENT, CERTAIN}},
        {"catch2-remarks", {CERTAIN, DIFFERENT, CERTAIN}},
        {"catch2-[two]", {CERTAIN, DIFFERENT, "inconclusive: *none passes here*"}},
        {"Two", {CERTAIN, WEAKER, DIFFERENT}},
        {"All/Dies", {CERTAIN, CERTAIN}},
        {"All/Size", {CERTAIN, CERTAIN, DIFFERENT}},
    };
    EACH_CASE (row, rows)
        assert_row(row);
}

TEST(a_failure_before_any_case_is_this_machines)
{
    const Row rows[] = {
        {"Platform",
         {CERTAIN, BEFORE_CASES "Expected: (fault()) != (1), actual: 1 vs 1*", CERTAIN}},
        {"S :: platform.t", {CERTAIN, BEFORE_CASES, CERTAIN}},
        {"Suite", {CERTAIN, BEFORE_CASES, CERTAIN}},
    };
    EACH_CASE (row, rows)
        assert_row(row);
    assert_pair("Platform", "1", "1", CERTAIN);
}

TEST(an_exceptions_type_stands_for_a_message_that_was_cut_off)
{
    g_autofree char *text = sample("faults/0.txt");
    g_autofree char *cut = pattern_replace("  what\\(\\):  no such queue\\n", text, "");
    g_autoptr(Log) log = log_parse(cut, strlen(cut));
    g_autoptr(Failure) whole = fault("0", "thrown");
    g_autoptr(Failure) other = fault("1", "thrown");
    const Failure *type_only = log->failures->pdata[3];
    assert_text(type_only->fault.signature, "exception: std::out_of_range");
    assert_verdict("cut in CI", type_only, FAILED(whole), WEAKER);
    assert_verdict("cut here", whole, FAILED((Failure *)type_only), WEAKER);
    assert_verdict("another type", type_only, FAILED(other), DIFFERENT);
}

TEST(the_end_of_a_line_of_any_length_is_read)
{
    g_autofree char *dots = g_strnfill(200000, '.');
    g_autofree char *line = g_strconcat(dots, "t.cpp:9: int main(): Assertion `ok' failed.", NULL);
    g_autoptr(Failure) failure = program_failure(line, -6);
    assert_text(failure->fault.signature, "assertion: ok");
    assert_true(g_str_has_suffix(failure->fault.message, "Assertion `ok' failed."));
}

TEST(any_devices_name_stands_for_another)
{
    const char *const rows[][4] = {
        {"Intel(R) Xeon(R) CPU E5-2680 v4 @ 2.40GHz", "AMD Radeon RX 6700 XT (gfx1031)", "",
         CERTAIN},
        {"Mali-G78 r0p0", "pthread-znver3-AMD EPYC 7B13", "", CERTAIN},
        {"Mali-G78 r0p0", "Adreno 730", "", DIFFERENT},
        {"Mali-G78 r0p0", "Adreno 730", "Adreno 730", CERTAIN},
        {"gfx1031", "Mali-G78: out of memory", "", DIFFERENT},
        {"gfx1031", "the host", "", DIFFERENT},
        {"DEVICE", "HOST", "", DIFFERENT},
    };
    EACH_CASE (row, rows) {
        g_autofree char *in_ci = g_strconcat("FAILED: the sum on ", (*row)[0], NULL);
        g_autofree char *here = g_strconcat("FAILED: the sum on ", (*row)[1], NULL);
        g_autoptr(Failure) ci = program_failure(in_ci, 1);
        g_autoptr(Failure) local = program_failure(here, 1);
        g_auto(VolatileOutput) volatiles = {0};
        volatile_output_learn_name(&volatiles, (*row)[2]);
        assert_verdict(here, ci, &(Observation){OUTCOME_FAILED, local, .volatiles = &volatiles},
                       (*row)[3]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_report_has_more_facts_than_its_words),
        cmocka_unit_test(how_far_a_test_got_is_a_fact),
        cmocka_unit_test(progress_that_varies_here_is_no_fact),
        cmocka_unit_test(a_trace_that_varies_here_is_no_fact),
        cmocka_unit_test(only_the_check_that_ends_a_run_line_is_the_fault),
        cmocka_unit_test(ctest_fails_a_test_for_one_of_several_causes),
        cmocka_unit_test(cases_inside_a_test_are_compared_one_by_one),
        cmocka_unit_test(a_failure_before_any_case_is_this_machines),
        cmocka_unit_test(an_exceptions_type_stands_for_a_message_that_was_cut_off),
        cmocka_unit_test(the_end_of_a_line_of_any_length_is_read),
        cmocka_unit_test(any_devices_name_stands_for_another)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
