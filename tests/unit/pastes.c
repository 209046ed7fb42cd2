/* Pasted texts: each kind in several forms, beside lookalikes that must be left alone. */
#include "check.h"
#include "log/log.h"

/* Gives "TEST=KIND" for each failure, with "?" for what is unknown. */
static char *failures_in(const char *text)
{
    g_autoptr(Log) log = log_parse(text, strlen(text));
    g_auto(GStrv) failures = NULL;
    ARRAY_EACH (Failure, failure, log->failures)
        strv_addf(&failures, "%s=%s", text_or(failure->what.name, "?"),
                  text_or(kind_names[failure->fault.kind], "?"));
    return strv_join("; ", failures);
}

static void assert_failures(const char *text, const char *expected)
{
    g_autofree char *found = failures_in(text);
    if (!text_equal(found, expected))
        print_error("In this text:\n%s\n", text);
    assert_text(found, expected);
}

/* Gives all that a replay takes from the failures. */
static char *facts_in(const char *text)
{
    g_autoptr(Log) log = log_parse(text, strlen(text));
    g_auto(GStrv) facts = NULL;
    ARRAY_EACH (Failure, failure, log->failures)
        strv_addf(&facts, "%s|%s|%s|%s|%s", text_or(failure->what.name, ""),
                  text_or(failure->fault.signature, ""), text_or(failure->fault.status, ""),
                  text_or(failure->fault.command, ""),
                  text_or(backend_names[failure->what.device.backend], ""));
    assert_non_null(facts);
    return strv_join("\n", facts);
}

static const char *const outputs[] = {
    "-- Testing: 9 tests, 2 workers --\n"
    "FAIL: SYCL :: USM/a.cpp (1 of 9)\n"
    "******************** TEST 'SYCL :: USM/a.cpp' FAILED ********************\n"
    "Exit Code: -6\n\nCommand Output (stdout):\n--\n# RUN: at line 3\n"
    "env ONEAPI_DEVICE_SELECTOR=opencl:cpu /b/a.out\n"
    "# executed command: env ONEAPI_DEVICE_SELECTOR=opencl:cpu /b/a.out\n"
    "# .---command stderr------------\n# | a.out: a.cpp:5: int main(): Assertion `x == 1' failed.\n"
    "# `-----------------------------\n# error: command failed with exit status: -6\n\n--\n\n"
    "********************\nFailed Tests (1):\n  SYCL :: USM/a.cpp\n",

    "[ RUN      ] Queue.Fills\n/s/queue.cpp:58: Failure\nValue of: Done\n  Actual: false\n"
    "Expected: true\n[  FAILED  ] Queue.Fills (0 ms)\n",

    "[3/9] Building CXX object lib/a.cpp.o\nFAILED: lib/a.cpp.o\nc++ -c a.cpp\n"
    "/s/a.cpp:3:1: error: unknown type name 'berth'\nninja: build stopped: subcommand failed.\n",

    "/s/a.cpp:3:1: error: unknown type name 'berth'\n1 error generated.\n"
    "make[2]: *** [lib/build.make:76: lib/a.cpp.o] Error 1\n",

    "      Start 23: kiln\n23: [ RUN      ] Kiln.Fires\n23: ur_die: no queue\n"
    "23/40 Test #23: kiln ........Subprocess aborted***Exception:   1.47 sec\n",
};

TEST(a_prefix_of_any_kind_changes_nothing)
{
    /* Each line gets the next number, from 8 on, so that the number grows a digit. */
    const char *const prefixes[] = {
        "intel-llvm> ",
        "python3.12-dpctl> ",
        "Mar %2d 03:17:20 ",
        "Mar  4 03:17:%02d node-7 ci[4121]: ",
        "Tue Mar  4 03:17:%02d 2025: ",
        "03:17:%02d  ",
        "[03:17:%02d] ",
        "[2025-03-04 03:17:%02d] ",
        "2025-03-04T03:17:%02d+01:00 ",
        "2025-03-04 03:17:20,%03d INFO ",
        "2025-03-04T03:17:20.0000%02dZ 01O ",
        "Tue, 04 Mar 2025 03:17:%02d GMT ",
        "[%5ds] ",
        "[%5d.204611] ",
        "#14 %d.53 ",
        "tests_1  | ",
        "[Linux/test]   | ",
        "DEBUG util.py:461:  ",
        ":info:test ",
        "| ",
        "%6d\t",
        "build.log:%d:",
        "[rank0]: ",
        "%d\n",
    };
    EACH_CASE (output, outputs) {
        g_autofree char *expected = facts_in(*output);
        g_auto(GStrv) lines = g_strsplit(*output, "\n", -1);
        EACH_CASE (prefix, prefixes) {
            g_autoptr(GString) text = g_string_new("It fails here too:\n\n");
            for (int i = 0; lines[i]; i++) {
                g_string_append_printf(text, *prefix, 8 + i);
                g_string_append_printf(text, "%s\n", lines[i]);
            }
            g_autofree char *found = facts_in(text->str);
            if (!text_equal(found, expected))
                print_error("In this text:\n%s\n", text->str);
            assert_text(found, expected);
        }
    }
}

TEST(a_prefix_may_vary_and_what_a_test_prints_is_none)
{
    const char *const cases[][2] = {
        {"[INFO] [ RUN      ] A.B\n[ERROR] a.cpp:1: Failure\n[WARN] Failed\n"
         "[INFO] [  FAILED  ] A.B (0 ms)\n",
         "A.B=check"},
        {"a> [ RUN      ] A.B\na> [  FAILED  ] A.B (0 ms)\n"
         "lib-b> Failed Tests (1):\nlib-b>   SYCL :: c.cpp\n",
         "A.B=?; SYCL :: c.cpp=?"},
        {"FAIL: SYCL :: a.cpp (1 of 1)\nExit Code: 1\n"
         "out> FAIL: SYCL :: b.cpp (1 of 2)\nout> FAIL: SYCL :: c.cpp (2 of 2)\n",
         "SYCL :: a.cpp=check"},
        {"FAIL: SYCL :: a.cpp (1 of 1)\nExit Code: 1\n- FAIL: SYCL :: b.cpp (1 of 2)\n",
         "SYCL :: a.cpp=check"},
        {"echo \"FAILED: a.o\"\necho \"FAILED: b.o\"\n", ""},
    };
    EACH_CASE (row, cases)
        assert_failures((*row)[0], (*row)[1]);
}

#define A "SYCL :: USM/a.cpp"
#define B "SYCL :: Basic/built-ins/b_2.cpp"

TEST(names_are_read_out_of_any_list)
{
    const char *const lists[] = {
        "1) " A "\n2) " B "\n",
        "- [ ] `" A "`\n- [x] `" B "`\n",
        "* **" A "** (Gen12 only)\n* **" B "**: since Monday\n",
        "| Test | Device |\n|---|---|\n| " A " | Arc |\n| `" B "` | PVC |\n",
        "- [" A "](https://example.invalid/a)\n- <code>" B "</code>\n",
        A ", " B "\n",
        "Both `" A "` and `" B "` fail on Arc.\n",
        "The test " A " is flaky. So is " B ".\n",
        "These fail:\n- " A "\n- " B "\n\nThese pass:\n- SYCL :: c.cpp\n",
        "- " A "\n- SYCL :: c.cpp (passes now)\n- " B " (does not pass)\n",
        "**Failed Tests (2):**\n  " A "\n  " B "\n",
        "### Failed Tests (2)\n\n- " A "\n- " B "\n",
        "```Failed Tests (2):\n  " A "\n  " B "```\n",
        "I get `Failed Tests (2):\n  " A "\n  " B "` on Arc.\n",
        "<pre>Failed Tests (2):\n  " A "<br>\n  " B "</pre>\n",
        "Failed Tests (2): " A " " B "\n",
        "Failed Tests (2):\n  " A " <-- new\n  " B "   # see v1.2\n",
        "Failed Tests (2):\n  " A ": flaky\n  also " B ", sometimes\n",
        "Failed Tests (3):\n  " A "\n  ...\n  " B "\n",
        "Failed Tests (2):\n  " A "\n  (this one is old)\n  " B "\n\nTesting Time: 3s\n",
        "FAIL: " A " (1 of 9) on Arc\n`FAIL: " B "`\n",
        "- FAIL: " A " - twice\n- **FAIL: " B " (2 of 9)**\n",
    };
    EACH_CASE (list, lists)
        assert_failures(*list, A "=?; " B "=?");
}

TEST(a_name_keeps_all_of_itself_and_nothing_else_is_one)
{
    const char *const cases[][2] = {
        {"Failed Tests (1):\n  SYCL :: odd dir/a b.cpp\n", "SYCL :: odd dir/a b.cpp=?"},
        {"Failed Tests (1):\n  libomp :: x86_64 :: tasks/a.c (new)\n",
         "libomp :: x86_64 :: tasks/a.c=?"},
        {"1. `Unified Runtime Conformance :: enqueue//enqueue-test/134/467`\n",
         "Unified Runtime Conformance :: enqueue//enqueue-test/134/467=?"},
        {"Timed Out Tests (1):\n  " A " (600 s)\n", A "=timeout"},
        {A " fails with\n```\nur_die: no queue\n```\n", A "=crash"},
        {"- " A "\n- " B "\n```\nFAIL: " B " (1 of 2)\nExit Code: -11\n```\n", B "=crash; " A "=?"},
        {"Exit Code: -11\n********************\nFailed Tests (1):\n  " A "\n", A "=crash"},
        {"Exit Code: -11\n********************\nFailed Tests (2):\n  " A "\n  " B "\n",
         "?=crash; " A "=?; " B "=?"},
        {"FAIL: " A " (1 of 1)\nExit Code: -11\n\n### To reproduce\n\n- " B "\n",
         A "=crash; " B "=?"},
        {"Since Monday I see " A " on Arc.\n", A "=?"},
        {A " passes here.\n", ""},
        {"Unsupported Tests (1):\n- " A "\n", ""},
        {"Slowest Tests:\n12.5s: " A "\n", ""},
        {"error in std :: vector.size\n", ""},
        {"\t 5 - core.device (SEGFAULT)\n", "core.device=crash"},
        {"5 - core.device (Timeout\n", "core.device=timeout"},
    };
    EACH_CASE (row, cases)
        assert_failures((*row)[0], (*row)[1]);
}

#define E2E "sycl/test-e2e/USM/a.cpp"
#define HUNG(path) "Test d:\\w\\llvm\\" path " hung!\n"

TEST(a_name_is_known_by_its_shape)
{
    const char *const cases[][2] = {
        {"See `" E2E "`.\n", A "=?"},
        {"https://example.invalid/intel/llvm/blob/sycl/" E2E "#L5\n", A "=?"},
        {"C:\\llvm\\sycl\\test-e2e\\USM\\a.cpp is red\n", A "=?"},
        {"$ llvm-lit -v ../" E2E "\n", A "=?"},
        {"clang/test/Driver/a.c, llvm/test/b.ll\n", "Clang :: Driver/a.c=?; LLVM :: b.ll=?"},
        {"[E2E] USM/a.cpp on Arc\n", A "=?"},
        {E2E " is red\n" A " timed out\n", A "=timeout"},
        {"sycl/test-e2e/hang/timeout.cpp is red\n", "SYCL :: hang/timeout.cpp=?"},
        {"a: /w/" E2E ":3: int main(): Assertion `x' failed.\n", A "=assertion"},
        {"SYCL CTS: test_kiln, build/bin/test_oven.\n", "test_kiln=?; test_oven=?"},
        {"`sycl/unittests/kiln/KilnTests` on Windows\n", "KilnTests=?"},
        {HUNG("bin\\filecheck.exe") HUNG("build-e2e\\usm\\output\\a.cpp.tmp1.out"),
         "SYCL :: usm/a.cpp=timeout"},
        {"TIMEOUT: " A " (1 of 1)\n```\n" HUNG("build-e2e\\usm\\output\\a.cpp.tmp.out"),
         A "=timeout"},
        {"Failed Tests (1):\n  " B "\nLike " E2E "\n", B "=?"},
        {"These work:\n- " E2E "\n", ""},
        {E2E " passes.\n", ""},
        {"/w/" E2E ":3:1: warning: unused\n", ""},
        {"$ llvm-lit " E2E "\nPASS: " A " (1 of 1)\n", ""},
        {"sycl/test-e2e/USM/Inputs/a.cpp, sycl/test-e2e/b.hpp, sycl/source/c.cpp\n", ""},
        {"SYCL: Sema/SemaSYCL.cpp and test_kiln\n", ""},
        {"Tools/main.cpp is red\n", ""},
    };
    EACH_CASE (row, cases)
        assert_failures((*row)[0], (*row)[1]);
}

#define SHA "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567"
#define DEVICE "- Target device and vendor: "

TEST(a_form_states_facts_unless_it_states_two)
{
    const char *const cases[][4] = {
        {"- OS: Ubuntu 24.04\n" DEVICE "Nvidia GPU\n- DPC++ version: " SHA, "linux", "cuda:gpu",
         SHA},
        {"**OS:** Win11\n**Target device and vendor**: Intel Arc, L0", "windows", "level_zero:gpu"},
        {"OS:\nLinux\nDevice: AMD CPU (OpenCL)", "linux", "opencl:cpu"},
        {"### Environment\n\nLinux, PVC", "linux", "*:gpu"},
        {"- OS: Windows/Linux\n" DEVICE "CUDA and HIP", NULL, "*:*"},
        {DEVICE "Intel and AMD GPUs", NULL, "*:*"},
        {"- OS: [e.g Linux]\n" DEVICE "[e.g. AMD GPU]", NULL, "*:*"},
        {DEVICE "AMD GPU\n$ export ONEAPI_DEVICE_SELECTOR=opencl:cpu\n$ ninja check-sycl-e2e", NULL,
         "opencl:cpu"},
        {"clang version 20.0.0git (https://example.invalid/intel/llvm.git " SHA ")", NULL, "*:*",
         SHA},
        {"- DPC++ version: 2025.1.0.20250317\ngit checkout 0a1b2c3d\ngit checkout " SHA, NULL,
         "*:*", SHA},
        {"git checkout 1234abcd\ngit checkout " SHA, NULL, "*:*"},
        {"git checkout " SHA "~1", NULL, "*:*"},
        {"git checkout " SHA " -- a.cpp", NULL, "*:*"},
        {"git checkout " SHA "\ngit revert HEAD", NULL, "*:*"},
        {"+ git checkout " SHA, NULL, "*:*"},
    };
    EACH_CASE (row, cases) {
        g_autofree char *text = g_strconcat((*row)[0], "\n- " A "\n", NULL);
        g_autoptr(Log) log = log_parse(text, strlen(text));
        g_autofree char *device = device_kind(&log->device);
        assert_text(log->os, (*row)[1]);
        assert_text(device, (*row)[2]);
        assert_text(log->stated.commit, (*row)[3]);
    }
}

#define STARTED "[ RUN      ] A.B\n"
#define CHECK_FAILED "a.cpp:5: Failure\nValue of: Done\n  Actual: false\nExpected: true\n"

TEST(a_shortened_case_has_crashed_only_if_something_says_so)
{
    const char *const cases[][2] = {
        {STARTED CHECK_FAILED, "A.B=check"},
        {STARTED CHECK_FAILED "...\n[  FAILED  ] C.D (1 ms)\n", "A.B=check; C.D=?"},
        {STARTED CHECK_FAILED "<snip>\n[ RUN      ] C.D\n[       OK ] C.D (1 ms)\n", "A.B=check"},
        {STARTED "[...]\n[  PASSED  ] 4 tests.\n[  FAILED  ] C.D\n", "C.D=?"},
        {STARTED CHECK_FAILED "Segmentation fault (core dumped)\n", "A.B=crash"},
        {STARTED, "A.B=crash"},
        {"##[group]Run ./t\n##[endgroup]\n" STARTED CHECK_FAILED, "A.B=crash"},
        {"[ RUN ] A.B\n" CHECK_FAILED "[ FAILED ] A.B (0 ms)\n", "A.B=check"},
        {"[  FAILED  ][ PVC ][ 41 ] In/A.B/0\n[ FAILED ][ SKL ] C.D\n", "In/A.B/0=?; C.D=?"},
        {"[  FAILED  ] [level_zero] A.B\n", "A.B=?"},
        {"1. `[  FAILED  ] A.B`\n2. `[  FAILED  ] C.D` (flaky)\n", "A.B=?; C.D=?"},
        {"7: a: a.cpp:3: int main(): Assertion `x' failed.\n"
         "1/1 Test #7: kiln ....Subprocess aborted***Exception:   0.1 sec\n",
         "kiln=assertion"},
        {"7: a: a.cpp:3: int main(): Assertion `x' failed.\n", "?=assertion"},
    };
    EACH_CASE (row, cases)
        assert_failures((*row)[0], (*row)[1]);
}

#define BANNER "Compute Device Name = Arc, Compute Device Vendor = Intel, Compute Device Version\n"

TEST(other_harnesses_name_their_tests)
{
    const char *const cases[][2] = {
        {"unknown location(0): fatal error: in \"s/t<char>\": memory access violation at address: "
         "0x0000f0: no mapping at fault address\n",
         "s/t<char>=crash"},
        {"unknown location(0): fatal error: in \"s/t\": std::runtime_error: no queue\n",
         "s/t=exception"},
        {"a.cpp(7): error: in \"s/t\": check a == b has failed [1 != 2]\n"
         "a.cpp(8): error: in \"s/t\": check c has failed\n"
         "a.cpp(9): fatal error: in \"s/u\": critical check d has failed\n",
         "s/t=check; s/u=check"},
        {"a.cpp:98: error in \"t\": check a == false failed\n", "t=check"},
        {"a.cpp(7): error: in \"s/t\": exception sycl::exception expected but not raised\n",
         "s/t=check"},
        {BANNER "one...\none passed\ntwo...\nTesting...\nERROR: mismatch\ntwo FAILED\n",
         "two=check"},
        {BANNER "one...\nSegmentation fault (core dumped)\n", "one=crash"},
        {BANNER "one...\nError for vector size 1\none passed\nPASSED test.\n", ""},
        {"one...\nERROR: mismatch\none FAILED\n", "one=check"},
        {"waiting...\nBuild FAILED\n", ""},
    };
    EACH_CASE (row, cases)
        assert_failures((*row)[0], (*row)[1]);
}

#define CMAKE_FAILED                                                                               \
    "CMake Error at CMakeLists.txt:2 (message):\n  no Trellis\n\n"                                 \
    "-- Configuring incomplete, errors occurred!\n"

TEST(a_build_is_blamed_on_its_first_cause)
{
    const char *const cases[][2] = {
        {"error: cannot write\nmake[2]: *** [gen/a.spv] Error 1\nmake: *** [all] Error 2\n",
         "gen/a.spv=compile"},
        {"[ 12%] Generating a\ngmake[2]: *** [gen/a] Error 127\n", "gen/a=compile"},
        {"make[2]: *** [lib/a.bc] Segmentation fault (core dumped)\n", "lib/a.bc=compile"},
        {"FAILED: [code=1] lib/a.bc\nclang a.cpp\n", "lib/a.bc=compile"},
        {"make: *** [Makefile:3: lint] Error 1\n", ""},
        {CMAKE_FAILED "sh: 1: ./tests: not found\nmake: *** [Makefile:3: x] Error 1\n",
         "?=configure"},
        {CMAKE_FAILED "ninja: error: loading 'build.ninja': No such file\n", "?=configure"},
        {"-- Configuring incomplete, errors occurred!\nCMake Error at a:2 (message):\n  no Trellis\n\n"
         "ninja: error: loading 'build.ninja': No such file\n",
         "?=configure"},
        {CMAKE_FAILED "FAILED: a-stamp/a-configure\ncmake ../a\nninja: build stopped\n",
         "a-stamp/a-configure=configure"},
        {"make[2]: GLSLC-NOTFOUND: No such file or directory\nmake[2]: *** [a.spv] Error 127\n",
         "a.spv=configure"},
        {CMAKE_FAILED "-- Configuring done\na.cpp:3:1: error: no\n", "?=compile"},
    };
    EACH_CASE (row, cases)
        assert_failures((*row)[0], (*row)[1]);
}

#define HOOK "##[group]Run '/home/runner/k8s/index.js'\n##[endgroup]\n"
#define STEP "##[group]Run ./t\n./t\n##[endgroup]\n"
#define STEP_FAILED "##[error]Process completed with exit code 1.\n"
#define HOOK_FAILED "##[error]Executing the custom container implementation failed.\n"

TEST(an_error_before_the_first_step_is_of_the_infrastructure)
{
    const char *const cases[][2] = {
        {"Current runner version: '2.3'\n##[error]Words that nobody has seen\n",
         "?=infrastructure"},
        {"Getting action download info\nError: Internal Server Error\n", "?=infrastructure"},
        {"Error: Unable to resolve action `a/b@v9`, unable to find version\n", "?=infrastructure"},
        {HOOK "##[error]HttpError: HTTP request failed\n" STEP_FAILED HOOK_FAILED,
         "?=infrastructure"},
        {STEP "##[error]connect ETIMEDOUT 10.0.0.1:443\n", "?=infrastructure"},
        {"Current runner version: '2.3'\n" STEP "##[error]Words that nobody has seen\n", ""},
        {STEP HOOK "##[error]Error: failed to run script step: exit 1\n" STEP_FAILED HOOK_FAILED,
         ""},
        {HOOK "##[error]Error: failed to run script step: exit 1\n" STEP_FAILED HOOK_FAILED, ""},
        {STEP "ur_die: no queue\n" STEP_FAILED "##[error]read ECONNRESET\n", "?=crash"},
        {"Error: the results differ\n", ""},
    };
    EACH_CASE (row, cases)
        assert_failures((*row)[0], (*row)[1]);
}

#define THROWN "terminate called after throwing an instance of 'sycl::_V1::exception'\n  what():  "

TEST(the_system_and_the_backend_are_inferred)
{
    const char *const cases[][3] = {
        {THROWN "opencl backend failed with error: 40 (UR_RESULT_ERROR_OUT_OF_RESOURCES)\n", NULL,
         "opencl"},
        {THROWN "cuda backend failed with error: 1 (UR_RESULT_ERROR_UNKNOWN)\n", NULL, "cuda"},
        {THROWN "Native API failed. Native API returns: 20 (UR_RESULT_ERROR_DEVICE_LOST)\n"},
        {"a.obj : error LNK2019: unresolved external symbol f\n", "windows"},
        {"source\\detail\\a.cpp(3,1): error: unknown type name 'b'\n", "windows"},
        {"FAILED: lib/a.cpp.obj\n", "windows"},
        {"lld-link a.exe\n/home/me/a.cpp:3:1: error: no\n", "linux"},
        {"lld-link a.exe\n/usr/include/a.h:3:1: error: no\n", "linux"},
        {"/usr/bin/c++ a.cpp\n/Users/me/a.cpp:3:1: error: no\n", "macos"},
        {"/usr/bin/c++ a.cpp\na.cpp:3:1: error: no file C:/a/b.h\n", "linux"},
        {"a.cpp:3:1: error: stray 'b\\n' in program\n"},
    };
    EACH_CASE (row, cases) {
        g_autoptr(Log) log = log_parse((*row)[0], strlen((*row)[0]));
        assert_text(log->os, (*row)[1]);
        assert_text(backend_names[log->device.backend], (*row)[2]);
    }
}

#define BUILT THROWN "The program was built for 1 devices\nBuild program log for 'CPU':\n"
#define PROGRESS                                                                                   \
    "Compilation started\nCompilation done\nLinking started\nLinking done\n"                       \
    "Device build started\nOptions used by backend compiler: -g\nFailed to build device program\n"

TEST(a_build_log_is_signed_by_its_fault_and_not_by_its_progress)
{
    g_autofree char *lookup =
        facts_in(BUILT PROGRESS "CompilerException Failed to lookup symbol f\n");
    g_autofree char *undefined = facts_in(BUILT PROGRESS "Error: unimplemented function(s) used\n");
    assert_non_null(strstr(lookup, "Failed to lookup symbol f"));
    assert_non_null(strstr(undefined, "unimplemented function"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prefix_of_any_kind_changes_nothing),
        cmocka_unit_test(a_prefix_may_vary_and_what_a_test_prints_is_none),
        cmocka_unit_test(names_are_read_out_of_any_list),
        cmocka_unit_test(a_name_keeps_all_of_itself_and_nothing_else_is_one),
        cmocka_unit_test(a_name_is_known_by_its_shape),
        cmocka_unit_test(a_form_states_facts_unless_it_states_two),
        cmocka_unit_test(a_shortened_case_has_crashed_only_if_something_says_so),
        cmocka_unit_test(other_harnesses_name_their_tests),
        cmocka_unit_test(a_build_is_blamed_on_its_first_cause),
        cmocka_unit_test(an_error_before_the_first_step_is_of_the_infrastructure),
        cmocka_unit_test(the_system_and_the_backend_are_inferred),
        cmocka_unit_test(a_build_log_is_signed_by_its_fault_and_not_by_its_progress),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
