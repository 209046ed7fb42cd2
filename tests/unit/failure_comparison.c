/* Each rule of the comparison, both ways: a pair that must match, and a pair that must not. */
#include "base/schema.h"
#include "failing.h"
#include "failure/test_name.h"
#include "result/result.h"

#define CERTAIN "reproduced signature"
#define WEAKER "reproduced status: *cause unconfirmed*"
#define DIFFERENT "different-failure*"

#define ASSERT(text) "t.out: /s/t.cpp:9: int main(): Assertion `" text "' failed."
#define TRACE(first, second)                                                                       \
    "Stack dump:\n#0 0x1 llvm::sys::PrintStackTrace(int)\n#1 0x2 " first "(int) /s/a.cpp:3:1\n"    \
    "#2 0x3 " second "(int) /s/a.cpp:9:1\n#3 0x4 run(int) /s/a.cpp:19:1\n#4 0x5 main /s/t.cpp:1:1"
#define NO_SYMBOLS "Stack dump:\n#0 0x00007f12 (/lib/libsycl.so+0x1234)\n#1 0x00007f13 (t.out+0x99)"
#define LIBVA "libva error: vaGetDriverNameByIndex() failed with unknown libva error\n"
#define MESA "MESA: error: ZINK: failed to choose pdev\n"
#define NO_DEVICE "No device of requested type available.\n"

TEST(outputs_are_compared_fact_by_fact)
{
    const struct {
        const char *in_ci;
        int ci_code;
        const char *here;
        int code;
        const char *verdict;
    } rows[] = {
        {TRACE("flush", "wait"), -11, TRACE("flush", "wait"), -11, CERTAIN},
        {TRACE("flush", "wait"), -11, "", -11, WEAKER},
        {TRACE("flush", "wait"), -11, NO_SYMBOLS, -11, WEAKER},
        {TRACE("flush", "wait"), -11, "Stack dump:\n#0 0x5 main (t.out+0x99)", -11, WEAKER},
        {"", -11, TRACE("flush", "wait"), -11, WEAKER},
        {TRACE("flush", "wait"), -11, TRACE("map", "wait"), -11, DIFFERENT},
        {TRACE("flush", "wait"), -11, "", -6, DIFFERENT},

        {"FAILED: part one\n" ASSERT("ok"), -6, "FAILED: part one\n" ASSERT("ok"), -6, CERTAIN},
        {"FAILED: part one\n" ASSERT("ok"), -6, "FAILED: part two\n" ASSERT("ok"), -6,
         "different-failure: *part two*part one*"},
        {"error: part one\n" ASSERT("ok"), -6, "error: part two\n" ASSERT("ok"), -6, DIFFERENT},
        {"FAILED: part one", -6, "FAILED: part two", -6, DIFFERENT},
        {"FAILED: part one\n" ASSERT("ok"), -6, ASSERT("ok"), -6, WEAKER},
        {LIBVA ASSERT("ok"), -6, ASSERT("ok"), -6, CERTAIN},
        {LIBVA ASSERT("ok"), -6, MESA ASSERT("ok"), -6, WEAKER},

        {LIBVA "the sum is 3", 1, LIBVA "the sum is 4", 1, CERTAIN},
        {LIBVA "the sum is 3", 1, LIBVA "cannot open it", 2, DIFFERENT},
        {LIBVA "the sum is 3", 1, LIBVA "cannot open it", 1, DIFFERENT},
        {LIBVA "the sum is 3", 1, LIBVA "the sum is 3", 2, "different-failure: *exit 2*exit 1"},
        {LIBVA "the sum is 3", 1, "the sum is 3", 1, WEAKER},
        {LIBVA "Mismatch at 3", 1, "Mismatch at 7", 1, CERTAIN},
        {"Mismatch at 3", 1, MESA "Mismatch at 7", 1, CERTAIN},
        {LIBVA "Mismatch at 3", 1, LIBVA, 1, DIFFERENT},
        {"FAIL: worker_30054 is lost", 1, "FAIL: worker_3 is lost", 1, CERTAIN},
        {"FAIL: gemm_1024 is wrong", 1, "FAIL: gemm_64 is wrong", 1, DIFFERENT},
        {"Test failed", 1, "cannot open it", 1, DIFFERENT},
        {"Running on Iris", 1, "Running on pocl", 1, WEAKER},
        {"FAIL at Mon Mar  3 10:00:01 UTC 2025", 1, "FAIL at Tue Dec 29 03:16:18 PST 2026", 1,
         CERTAIN},

        {ASSERT("Sum == CHECKSUM"), -6, ASSERT("Sum == CHECKSUM"), -6, CERTAIN},
        {ASSERT("Sum == CHECKSUM"), -6, ASSERT("Size == 4"), -6, DIFFERENT},

        {NO_DEVICE ASSERT("ok"), -6, NO_DEVICE ASSERT("ok"), -6, CERTAIN},
        {"sh: 1: nproc: not found\n" ASSERT("ok"), -6, "sh: 1: nproc: not found\n" ASSERT("ok"), -6,
         CERTAIN},
        {NO_DEVICE ASSERT("ok"), -6, NO_DEVICE ASSERT("other"), -6, DIFFERENT},
        {ASSERT("ok"), -6, NO_DEVICE ASSERT("ok"), -6, CERTAIN},
        {ASSERT("ok"), -6, NO_DEVICE ASSERT("device"), -6, "inconclusive: this machine*No device*"},
        {NO_DEVICE
         "terminate called after throwing an instance of 'sycl::exception'\nwhat():  " NO_DEVICE,
         -6, ASSERT("ok"), -6, "inconclusive: CI's failure was its own*"},

        {ASSERT("ok"), -6, "", -9, "inconclusive: *SIGKILL*"},
        {ASSERT("ok"), -6, "", 137, "inconclusive: *SIGKILL*"},
        {ASSERT("ok"), -6, "run.sh: line 3:  4121 Killed    ./t.out", 1, "inconclusive: *Killed*"},
        {"", -9, "", -9, WEAKER},
        {"t.cpp:1:2: error: no member named 'wait'", 1,
         "g++: error: unrecognized command-line option '-fsycl'", 1,
         "inconclusive: this machine*-fsycl*"},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Failure) ci = program_failure(row->in_ci, row->ci_code);
        g_autoptr(Failure) here = program_failure(row->here, row->code);
        assert_verdict(row->in_ci, ci, FAILED(here), row->verdict);
    }
}

TEST(ctest_shows_no_exit_code_so_the_words_decide)
{
    g_autoptr(Failure) ci = ctest_failure(LIBVA "the sum is 3");
    g_autoptr(Failure) other = ctest_failure(LIBVA "cannot open it");
    assert_verdict("the same", ci, FAILED(ci), CERTAIN);
    assert_verdict("other words", ci, FAILED(other), DIFFERENT);
}

/* The last of the commands fails, and the first is on the given line. */
static Failure *failure_under(int first_line, char *const *commands)
{
    g_autoptr(GString) body = g_string_new(NULL);
    STRV_EACH (command, commands) {
        int line = first_line + (int)(command - commands);
        g_autofree char *text = NULL;
        if (command[1])
            text = lit_command(line, *command, "", 0);
        else
            text = lit_command(line, *command, ASSERT("Err == 0"), -6);
        g_string_append(body, text);
    }
    return lit_failure("FAIL", body->str);
}

TEST(one_assertion_under_two_run_lines_is_two_failures)
{
    const struct {
        char **in_ci, **here;
        int first_line;
        const char *verdict;
    } rows[] = {
        {WORDS("t.out a", "t.out b"), WORDS("t.out a", "t.out b"), 5, CERTAIN},
        {WORDS("t.out a", "t.out b"), WORDS("t.out a"), 1, "different-failure: *had passed in CI"},
        {WORDS("t.out a"), WORDS("t.out a", "t.out b"), 1, "different-failure: *passed here*"},
        {WORDS("t.out", "t.out"), WORDS("t.out"), 1, DIFFERENT},
        {WORDS("t.out a"), WORDS("t.out a -v"), 1, CERTAIN},
        {WORDS("t.out a"), WORDS("t.out a -v"), 2, WEAKER},
        /* Old tests have a line for each type of device. */
        {WORDS("env SYCL_DEVICE_FILTER=opencl:cpu t.out",
               "env SYCL_DEVICE_FILTER=opencl:gpu t.out"),
         WORDS("env SYCL_DEVICE_FILTER=opencl:cpu t.out"), 1, CERTAIN},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Failure) ci = failure_under(1, row->in_ci);
        g_autoptr(Failure) here = failure_under(row->first_line, row->here);
        assert_verdict(row->here[0], ci, FAILED(here), row->verdict);
    }
}

static Failure *hang_in(const char *command)
{
    g_autofree char *ran = lit_command(1, command, "", 0);
    g_autofree char *body =
        g_strconcat("Exit Code: -9\nTimeout: Reached timeout of 5 seconds\n", ran, NULL);
    return lit_failure("TIMEOUT", body);
}

TEST(a_slow_compiler_is_no_hang)
{
    g_autoptr(Failure) running = hang_in("/b/t.out");
    g_autoptr(Failure) compiling = hang_in("/bin/clang++ -fsycl /s/t.cpp -o /b/t.out");
    assert_verdict("both run", running, FAILED(running), WEAKER);
    assert_verdict("it compiles", running, FAILED(compiling), "inconclusive: *being compiled");
    assert_verdict("both compile", compiling, FAILED(compiling), WEAKER);

    g_autoptr(Failure) preparing = hang_in("build-it");
    assert_verdict("CI never ran that", running, FAILED(preparing), DIFFERENT);
    strv_add(&running->fault.passed_commands, "build-it");
    assert_verdict("CI got past that", running, FAILED(preparing), "inconclusive: *time limit*");
}

TEST(an_expected_failure_must_come_from_running_the_test)
{
    g_autoptr(Failure) ci = lit_failure("XPASS", "Exit Code: 0");
    g_autoptr(Failure) ran = program_failure(ASSERT("ok"), -6);
    g_autoptr(Failure) broken =
        program_failure("/s/t.cpp:1:10: fatal error: 'sycl.hpp' file not found", 1);
    assert_verdict("it ran", ci, &(Observation){OUTCOME_EXPECTED_FAILURE, ran}, "not-reproduced");
    assert_verdict("it does not compile", ci, &(Observation){OUTCOME_EXPECTED_FAILURE, broken},
                   "inconclusive: *XFAIL*sycl.hpp*");
}

TEST(a_pass_that_skipped_its_work_proves_nothing)
{
    const char *const rows[][3] = {
        {"", "Skipping test", "inconclusive: *Skipping test*"},
        {"", "fp64 is not supported, test skipped.", "inconclusive: *"},
        {"Skipping fp16\n", "Skipping fp16", "not-reproduced"},
        {"Skipping fp16\n", "Skipping fp16\nSkipping fp64", "inconclusive: *fp64*"},
        {"", "Compilation from IR - skipping loading of FCL\n3 passed, 0 skipped",
         "not-reproduced"},
        {"", "This device doesn't support images", "inconclusive: *support images*"},
        {"", "No USM support", "inconclusive: *"},
        {"", "fp16 is not supported\nfloat is done", "not-reproduced"},
        {"", "Expected exception: images are not supported", "not-reproduced"},
        {"fp16 is not supported\n", "fp16 is not supported", "not-reproduced"},
        {"", ASSERT("ok"), "inconclusive: *still printed*"},
        {"", ASSERT("expected to fail"), "not-reproduced"},
        {"", "wrote /b/skipped.txt", "not-reproduced"},
    };
    EACH_CASE (row, rows) {
        g_autofree char *in_ci = g_strconcat((*row)[0], ASSERT("ok"), NULL);
        g_autoptr(Failure) ci = program_failure(in_ci, -6);
        g_autofree char *output = lit_command(2, "/b/Output/t.out skipping", (*row)[1], 0);
        assert_verdict((*row)[1], ci, &(Observation){OUTCOME_PASSED, .output = output}, (*row)[2]);
    }
}

/* Returns what Unified Runtime's match.py prints when this range of cases fails. */
static Failure *match_file_failure(const char *device, int first, int last, int passed)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    for (int i = first; i <= last; i++)
        g_string_append_printf(cases, "urQueueTest.Success/%s___PARAM_%d\n", device, i);
    g_autofree char *top = text_first_line(cases->str);
    g_autofree char *output = g_strdup_printf(
        "[==========] 786 tests from 9 test suites ran. (38 ms total)\n[  PASSED  ] %d tests.\n"
        "Line 1 does not match\nis:       %s\nexpected: urKnownTest.Fails/{{.*}}\n"
        "--- Input Lines ------\n%surKnownTest.Fails/%s_\n--- Match Lines ------\n"
        "{{OPT}}urKnownTest.Fails/{{.*}}\n--- Ignored Lines ------\n",
        passed, top, cases->str, device);
    return ctest_failure(output);
}

static guint count_rows(const TestResult *test, Verdict verdict)
{
    guint count = 0;
    ARRAY_EACH (CaseRow, row, test->cases)
        count += row->verdict == verdict;
    return count;
}

#define ARC "Intel_R__OpenCL_Graphics___Intel_R__Arc_TM__A770"
#define POCL "Portable_Computing_Language___pthread_skylake"

TEST(a_match_file_is_judged_case_by_case)
{
    const struct {
        const char *device;
        int first, last, passed;
        const char *verdict;
        guint shared, gone, new;
    } rows[] = {
        {POCL, 1, 24, 700, CERTAIN, 24, 0, 0},
        {ARC, 1, 9, 700, "reproduced status: *only 9 of the 24 cases*", 9, 15, 0},
        {POCL, 16, 24, 700, "reproduced status: *only 9 of the 24 cases*", 9, 15, 0},
        {POCL, 20, 26, 700, "reproduced status: *5 of the 24 cases*2 others", 5, 19, 2},
        {POCL, 30, 32, 700, "different-failure: none of the cases*", 0, 24, 3},
        {ARC, 1, 24, 0, "inconclusive: 761 of its cases passed in CI, and none passes here: *", 0,
         0, 0},
    };
    g_autoptr(Failure) ci = match_file_failure(ARC, 1, 24, 761);
    EACH_CASE (row, rows) {
        g_autoptr(Failure) here =
            match_file_failure(row->device, row->first, row->last, row->passed);
        assert_verdict(row->device, ci, FAILED(here), row->verdict);

        g_autoptr(TestResult) test = test_result_new();
        schema_assign(&failure_schema, &test->expected, ci);
        test_result_add(test, FAILED(here));
        assert_int_equal(count_rows(test, VERDICT_REPRODUCED), row->shared);
        assert_int_equal(count_rows(test, VERDICT_NOT_REPRODUCED), row->gone);
        assert_int_equal(count_rows(test, VERDICT_DIFFERENT), row->new);
    }
}

TEST(a_case_has_its_counterpart_on_any_device)
{
    char **here = WORDS("T.Info/" POCL "___INFO_NUM_DEVICES", "T.Info/" POCL "___INFO_DEVICES",
                        "T.Other/" POCL "___INFO_DEVICES");
    assert_text(case_counterpart("T.Info/Oclgrind___Oclgrind_Simulator___INFO_DEVICES", here),
                here[1]);
    assert_null(case_counterpart("T.Absent/" ARC "_", here));
}

static Failure *sample_failure(const char *name, int code)
{
    g_autofree char *path = g_strdup_printf("level-zero/%s.txt", name);
    g_autofree char *text = sample(path);
    return program_failure(text, code);
}

TEST(real_output_of_level_zero_has_these_signatures)
{
    const char *const rows[][2] = {
        {"leak-context", "leak: CommandList, Context"},
        {"leak-context-and-memory", "leak: CommandList, Context, Mem"},
        {"leak-memory", "leak: Mem"},
        {"leak-queue",
         "leak: CommandList, CommandQueue, Context, Event, EventPool, Fence, Kernel, Module"},
        {"leak-none", NULL},
        {"aot-fp64", "compile: Double type is not supported on this platform."},
        {"aot-missing-builtin", "compile: undefined reference to `__builtin_spirv_OpNoSuchThing'"},
        {"aot-invalid-option", "compile: Invalid option -nosuch"},
        {"aot-ocloc-too-old-for-pvc", "compile: Invalid option -device_options"},
        {"aot-unknown-device", "compile: Cannot get HW Info for device bmg"},
        {"aot-ocloc-aborts", NULL},
        {"aot-ocloc-missing", "infrastructure: ocloc tool could not be found"},
        {"jit-fp64",
         "exception: The program was built Double type is not supported on this platform."},
        {"jit-missing-builtin",
         "exception: The program was built undefined reference to `__builtin_spirv_OpNoSuchThing'"},
        {"jit-unresolved-symbol",
         "exception: The program was built unresolved symbol _Z13missing_scalei"},
        {"jit-unresolved-symbol-opencl-gpu",
         "exception: The program was built unresolved symbol _Z13missing_scalei"},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Failure) failure = sample_failure((*row)[0], 1);
        assert_text(failure->fault.signature, (*row)[1]);
    }
}

TEST(ahead_of_time_failures_differ_by_their_message)
{
    const char *const rows[][3] = {
        {"aot-fp64", "aot-fp64", CERTAIN},
        {"aot-fp64", "aot-missing-builtin", DIFFERENT},
        {"aot-fp64", "aot-ocloc-aborts", DIFFERENT},
        {"aot-ocloc-aborts", "aot-ocloc-aborts", WEAKER},
        {"aot-invalid-option", "aot-ocloc-too-old-for-pvc", DIFFERENT},
        {"aot-fp64", "aot-ocloc-missing", "inconclusive: this machine*ocloc*"},
        {"aot-fp64", "aot-unknown-device", "inconclusive: this machine*bmg*"},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Failure) ci = sample_failure((*row)[0], 1);
        g_autoptr(Failure) here = sample_failure((*row)[1], 1);
        assert_verdict((*row)[1], ci, FAILED(here), (*row)[2]);
    }
}

/* FileCheck shows five lines after the first that leaks. */
static Failure *leak_as_filecheck_shows_it(const char *name)
{
    g_autofree char *path = g_strdup_printf("level-zero/%s.txt", name);
    g_autofree char *text = sample(path);
    const char *end = strstr(text, "LEAK");
    for (int i = 0; i < 6; i++)
        end = text_next_line(end);
    g_autofree char *shown = g_strndup(text, (gsize)(end - text));
    return program_failure(shown, 1);
}

TEST(a_leak_counts_as_far_as_each_side_shows_it)
{
    g_autoptr(Failure) part = leak_as_filecheck_shows_it("leak-context");
    g_autoptr(Failure) whole = sample_failure("leak-context", 1);
    g_autoptr(Failure) with_memory = sample_failure("leak-context-and-memory", 1);
    g_autoptr(Failure) queue = sample_failure("leak-queue", 1);
    g_autoptr(Failure) part_of_queue = leak_as_filecheck_shows_it("leak-queue");
    assert_verdict("part and whole", part, FAILED(whole), WEAKER);
    assert_verdict("whole and part", whole, FAILED(part), WEAKER);
    assert_verdict("a row that CI cut off", part, FAILED(with_memory), WEAKER);
    assert_verdict("a row that CI showed", whole, FAILED(with_memory), DIFFERENT);
    assert_verdict("the same first row", part, FAILED(queue), DIFFERENT);
    assert_verdict("two parts", part, FAILED(part_of_queue), DIFFERENT);
}

TEST(a_message_loses_its_directories_and_keeps_its_words)
{
    const char *const rows[][2] = {
        {"FAIL: UR :: enqueue//enqueue-test/134/467", "FAIL: UR :: enqueue//enqueue-test/134/467"},
        {"FAIL: Unit :: a/./b/Tests/Suite/Case", "FAIL: Unit :: a/./b/Tests/Suite/Case"},
        {"t: /w/llvm/t.cpp:9: see https://example.invalid/a/b/c",
         "t: t.cpp:9: see https://example.invalid/a/b/c"},
        {"'D:\\github\\llvm\\t.cpp' and ../src/test/u.cpp", "'t.cpp' and u.cpp"},
    };
    EACH_CASE (row, rows) {
        g_autofree char *message = message_without_directories((*row)[0], "");
        assert_text(message, (*row)[1]);
    }
}

TEST(an_unexpected_pass_has_the_backend_of_its_own_block)
{
    g_autofree char *run = lit_command(2, "env ONEAPI_DEVICE_SELECTOR=cuda:gpu /b/t.out", "", 0);
    g_autofree char *check = lit_command(3, "FileCheck /s/t.cpp --input-file /b/t.txt", "", 0);
    g_autofree char *body = g_strconcat("Exit Code: 0\n", run, check, NULL);
    g_autoptr(Failure) failure = lit_failure("XPASS", body);
    assert_text(backend_names[failure->what.device.backend], "cuda");
}

TEST(a_line_or_two_of_filechecks_input_is_shown)
{
    const char *const rows[][2] = {
        {"1: cannot load the plugin\ncheck:3'0 X~~~ error: no match found",
         "cannot load the plugin"},
        {"1: one \n2: \n3: two", "one\ntwo"},
        {"1: one\n2: two\n3: three", NULL},
        {".\n.\n.\n40: one\n41: two", NULL},
    };
    EACH_CASE (row, rows) {
        g_autofree char *report = g_strdup_printf(
            "/s/t.cpp:3:11: error: CHECK: expected string not found in input\n// CHECK: sum = 42\n"
            "Check file: /s/t.cpp\nInput was:\n<<<<<<\n%s\n>>>>>>",
            (*row)[0]);
        g_autofree char *body = lit_command(2, "FileCheck /s/t.cpp", report, 1);
        g_autoptr(Failure) failure = lit_failure("FAIL", body);
        assert_text(failure->fault.signature, "check: CHECK sum = 42");
        assert_text(failure->fault.input, (*row)[1]);
        assert_int_equal(text_has(failure->fault.message, "Input was"), (*row)[1] != NULL);
    }
}

TEST(controls_are_the_closest_passes_of_the_same_set_up)
{
    const char *const rows[][2] = {
        {"PASS: SYCL :: Basic/a.cpp (1 of 6)\nPASS: SYCL-Unit :: USM/./T/0/2 (2 of 6)\n"
         "UNSUPPORTED: SYCL :: USM/fill2.cpp (3 of 6)\nFAIL: SYCL :: USM/fill.cpp (4 of 6)\n"
         "PASS: SYCL :: USM/copy.cpp (5 of 6)\nXFAIL: SYCL :: USM/fill3.cpp (6 of 6)\n",
         "SYCL :: USM/copy.cpp, SYCL :: Basic/a.cpp"},
        {"FAIL: SYCL :: USM/fill.cpp (1 of 2)\nPassed Tests (1):\n  SYCL :: USM/copy.cpp\n\n"
         "Unsupported Tests (1):\n  SYCL :: USM/fill2.cpp\n",
         "SYCL :: USM/copy.cpp"},
        {"1/3 Test #1: queue-adapter_hip ...   Passed 1.0 sec\n2/3 Test #2: event-adapter_cuda ...   Passed 1.0 sec\n"
         "3/3 Test #3: queue-adapter_cuda ...***Failed 1.0 sec\n",
         "event-adapter_cuda"},
        {"[ RUN      ] Loader.A\n[       OK ] Loader.A (0 ms)\n[ RUN      ] Queue.B\n[  FAILED  ] Queue.B (0 ms)\n"
         "[ RUN      ] Queue.C\n[       OK ] Queue.C (0 ms)\n[ RUN      ] Queue.Bc\n[  SKIPPED ] Queue.Bc (0 ms)\n",
         "Queue.C, Loader.A"},
    };
    EACH_CASE (row, rows) {
        g_autoptr(Failure) failure = only_failure_in((*row)[0]);
        g_autofree char *controls = strv_join(", ", failure->what.controls);
        assert_text(controls, (*row)[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_are_compared_fact_by_fact),
        cmocka_unit_test(ctest_shows_no_exit_code_so_the_words_decide),
        cmocka_unit_test(one_assertion_under_two_run_lines_is_two_failures),
        cmocka_unit_test(a_slow_compiler_is_no_hang),
        cmocka_unit_test(an_expected_failure_must_come_from_running_the_test),
        cmocka_unit_test(a_pass_that_skipped_its_work_proves_nothing),
        cmocka_unit_test(a_match_file_is_judged_case_by_case),
        cmocka_unit_test(a_case_has_its_counterpart_on_any_device),
        cmocka_unit_test(real_output_of_level_zero_has_these_signatures),
        cmocka_unit_test(ahead_of_time_failures_differ_by_their_message),
        cmocka_unit_test(a_leak_counts_as_far_as_each_side_shows_it),
        cmocka_unit_test(a_message_loses_its_directories_and_keeps_its_words),
        cmocka_unit_test(an_unexpected_pass_has_the_backend_of_its_own_block),
        cmocka_unit_test(a_line_or_two_of_filechecks_input_is_shown),
        cmocka_unit_test(controls_are_the_closest_passes_of_the_same_set_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
