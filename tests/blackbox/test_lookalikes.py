"""Small projects where a wrong verdict is easy: like faults, and passes that prove nothing."""

import pytest

from harness.history import FILECHECK
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT, SCRIPT, UNIT


@pytest.mark.parametrize(
    "in_ci, here, status",
    [
        (
            "echo Testing error handling; echo FAIL: header",
            "echo Testing error handling; echo FAIL: checksum",
            3,
        ),
        ("echo Test 3 failed", "echo Test 7 failed", 3),
        ("echo error code 0x70000002", "echo error code 0x78000004", 3),
        (
            "printf 't.cpp:4: FAILED:\\n  CHECK(a == 1)\\n'",
            "printf 't.cpp:4: FAILED:\\n  CHECK(b == 2)\\n'",
            3,
        ),
        ("echo error: cannot lock $(mktemp -u)", "echo error: cannot open it", 3),
        (
            "echo error: no plugin, going on; echo FAILED: checksum",
            "echo error: no plugin, going on; echo FAILED: database",
            3,
        ),
        ("echo t.c:4: check failed: m!=1", "echo t.c:4: check failed: m!=2", 3),
        ("echo error: bad header in $(mktemp -u /tmp/tXXXXXX)", "echo No OpenCL device found", 4),
        (
            "echo error: too large on Oclgrind Simulator",
            "echo 'error: too large on llvmpipe (LLVM 15)'",
            1,
        ),
        ("true", "absent-tool", 4),
        ("echo FAIL: add; echo FAIL: div", "echo FAIL: add; echo FAIL: mul", 1),
        ("echo clCreateBuffer failed: -61", "echo clGetPlatformIDs failed: -1001", 4),
        ("python3 -c 'assert 0'", "python3 -c 'import absent_module'", 4),
    ],
)
def test_faults_that_print_alike(user, project, in_ci, here, status):
    command = project(
        {"CMakeLists.txt": SCRIPT, "t.sh": f"{in_ci}; exit 1"}, {"t.sh": f"{here}; exit 1"}
    )
    user.run(*command, status=1)
    user.run(*command, "--rev", "changed", status=status)


def test_a_program_that_fails_before_filecheck_confirms_no_cause(user, project):
    test = f"# RUN: sh %S/t.sh 2>&1 | {FILECHECK} %s\n# CHECK: a=0\n"
    command = project(
        {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": test, "t.sh": "echo a=1"},
        {"t.sh": "echo error: cannot load plugin; exit 1"},
        (CONFIGURE, f"{RUN_LIT} src"),
    )
    assert user.json(*command, status=1)["match"] == "signature"
    assert user.json(*command, "--rev", "changed", status=1)["match"] == "status"


def test_a_failed_fixture_and_an_odd_name_leave_no_phantoms(user, project):
    lists = HEAD + (
        'add_test(NAME "c++ (x)" COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh)\n'
        "add_test(NAME use COMMAND true)\n"
        'set_tests_properties("c++ (x)" PROPERTIES FIXTURES_SETUP data)\n'
        "set_tests_properties(use PROPERTIES FIXTURES_REQUIRED data)\n"
    )
    command = project({"CMakeLists.txt": lists, "t.sh": "exit 1"}, {"t.sh": "exit 0"})
    assert [test["test"] for test in user.json(*command, status=1)["tests"]] == ["c++ (x)"]
    user.run(*command, "--rev", "changed", status=0)


def test_googletest_suites_disabled_cases_and_error_codes(user, project):
    lists = (
        "project(p CXX)\nadd_executable(unit t.cpp)\ntarget_link_libraries(unit gtest gtest_main)\n"
    )
    source = """#include <gtest/gtest.h>
#define CL_SUCCESS 0
struct Suite : testing::Test { static void SetUpTestSuite() { ASSERT_TRUE(CODE > -9); } };
TEST_F(Suite, Case) {}
TEST(Old, DISABLED_Case) { ASSERT_TRUE(false); }
TEST(Call, Works) { int code = CODE; ASSERT_EQ(code, CL_SUCCESS); }
"""
    command = project(
        {"CMakeLists.txt": lists, "t.cpp": "#define CODE -54\n" + source},
        {"t.cpp": "#define CODE -5\n" + source},
        (CONFIGURE, BUILD, "build/unit --gtest_also_run_disabled_tests"),
    )
    result = user.json(*command, "--rev", "changed", status=1)
    assert {test["test"]: test["verdict"] for test in result["tests"]} == {
        "Suite.*": "not-reproduced",
        "Old.DISABLED_Case": "reproduced",
        "Call.Works": "different-failure",
    }
    assert {test["verdict"] for test in user.json(*command, status=1)["tests"]} == {"reproduced"}


NUMBERED = """#include <gtest/gtest.h>
struct Size : testing::TestWithParam<int> {};
TEST_P(Size, Fits) { EXPECT_NE(GetParam(), 64); }
INSTANTIATE_TEST_SUITE_P(All, Size, testing::Values(1, 64));
struct Adapters : testing::Environment {
  void SetUp() override { if (getenv("NO_ADAPTER")) GTEST_SKIP() << "no adapter was loaded"; }
};
auto *adapters = testing::AddGlobalTestEnvironment(new Adapters);
"""
NUMBERED_LISTS = """project(p CXX)
enable_testing()
add_executable(unit t.cpp)
target_link_libraries(unit gtest gtest_main)
add_test(NAME unit COMMAND unit)
"""


@pytest.mark.parametrize("step", ["build/unit", CTEST, f"GTEST_BRIEF=1 {CTEST}"])
def test_cases_that_a_global_environment_skips_have_not_passed(user, project, step):
    files = {"CMakeLists.txt": NUMBERED_LISTS, "t.cpp": NUMBERED}
    command = project(files, {}, (CONFIGURE, BUILD, step))
    reason = user.json(*command, "--env", "NO_ADAPTER=1", status=4)["reason"]
    assert ("no adapter was loaded" if step == "build/unit" else "none of the tests") in reason


@pytest.mark.parametrize("old, new, status", [("(1, 64)", "(1, 2, 64)", 4), ("), 64)", "), 0)", 0)])
def test_a_cases_number_may_stand_for_another_parameter(user, project, old, new, status):
    files = {"CMakeLists.txt": NUMBERED_LISTS, "t.cpp": NUMBERED}
    changes = {"t.cpp": NUMBERED.replace(old, new)}
    command = project(files, changes, (CONFIGURE, BUILD, "build/unit"))
    reason = user.json(*command, "--rev", "changed", status=status)["reason"] or ""
    assert ("is 2 here, and was 64 in CI" in reason) == (status == 4)


def test_a_bare_complaint_confirms_no_cause(user, project):
    assert (
        user.json(
            *project({"CMakeLists.txt": SCRIPT, "t.sh": "echo Test failed; exit 1"}), status=1
        )["match"]
        == "status"
    )


def test_two_ctest_tests_with_one_name(user, project):
    files = {
        "CMakeLists.txt": SCRIPT + "add_subdirectory(sub)\n",
        "t.sh": "exit 1",
        "sub/CMakeLists.txt": ("add_test(NAME " "t COMMAND true)\n"),
    }
    user.run(*project(files), status=1)


def test_a_conditional_line_that_repeats_an_earlier_command(user, project):
    files = {
        "CMakeLists.txt": HEAD,
        "lit.cfg.py": LIT_CONFIG,
        "a.t": (
            "RUN: touch %t\nRUN: cat %t\nRUN: %if level_zero "
            "%{ rm %t %}\nRUN: %if level_zero %{ cat %t %}\n"
        ),
    }
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} --param CI=1 src"))
    user.run(*command, status=1)
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.pop("lit"))
    assert "did not run here" in user.json("replay", recipe, *command[2:], status=4)["reason"]


def test_lit_inside_ctest_may_have_skipped_the_test(user, project):
    files = {
        "CMakeLists.txt": SCRIPT,
        "t.sh": (f"{RUN_LIT} " "$(dirname $0)"),
        "lit.cfg.py": LIT_CONFIG,
        "a.t": "RUN: false\n",
        "b.t": "RUN: true\n",
    }
    user.run(
        *project(files, {"a.t": ("REQUIRES: " "absent\nRUN: false\n")}),
        "--rev",
        "changed",
        status=4,
    )


ON_DEVICES = """#include <gtest/gtest.h>
struct Alloc : testing::TestWithParam<std::string> {};
TEST_P(Alloc, Works) { if (GetParam() == "Pool") { ON_POOL; } }
INSTANTIATE_TEST_SUITE_P(, Alloc, testing::Values("Pool", "Plain"),
                         [](auto &info) { return "UR_BACKEND_" DEVICE "__" + info.param; });
"""


@pytest.mark.parametrize("step", ["build/unit_test", f"{RUN_LIT} --param bin=$PWD/build src"])
@pytest.mark.parametrize("here, status", [("GTEST_SKIP()", 4), ("SUCCEED()", 0)])
def test_another_cases_pass_does_not_count(user, project, step, here, status):
    def source(device, action):
        return f'#define DEVICE "{device}"\n#define ON_POOL {action}\n'

    files = UNIT | {
        "unit_test.cpp": '#include "device.h"\n' + ON_DEVICES,
        "device.h": source("X_Max", "FAIL()"),
        "lit.cfg.py": LIT_CONFIG,
        "a.t": "RUN: %S/../build/unit_test\n",
    }
    command = project(files, {"device.h": source("Y_Iris", here)}, (CONFIGURE, BUILD, step))
    user.run(*command, "--rev", "changed", status=status)


def test_a_binary_that_fails_after_its_last_case(user, project):
    source = '#include <gtest/gtest.h>\nTEST(A, B) { atexit([] { assert(!"at exit"); }); }\n'
    command = project(UNIT | {"unit_test.cpp": source}, steps=(CONFIGURE, BUILD, "build/unit_test"))
    assert user.json(*command, status=1)["match"] == "signature"


def test_a_pass_in_a_later_step_erases_no_failure(user, project):
    steps = (CONFIGURE, f"MODE=1 {CTEST}", f"{CTEST} --repeat until-fail:3")
    user.run(*project({"CMakeLists.txt": SCRIPT, "t.sh": 'test -z "$MODE"'}, steps=steps), status=1)


@pytest.mark.parametrize("diff", ["diff", "diff -u"])
def test_two_diffs_of_one_file(user, project, diff):
    files = {
        "CMakeLists.txt": HEAD,
        "lit.cfg.py": LIT_CONFIG,
        "a.t": f"RUN: {diff} %S/got.txt %S/sum.expected\n",
        "got.txt": "sum is odd\n",
        "sum.expected": "sum is even\n",
    }
    command = project(files, {"got.txt": "no input\n"}, (CONFIGURE, f"{RUN_LIT} src"))
    assert user.json(*command, status=1)["match"] == "signature"
    user.run(*command, "--rev", "changed", status=3)


def test_a_pass_on_another_run_line_does_not_count(user, project):
    def source(action):
        return f'#include <gtest/gtest.h>\nTEST(A, B) {{ if (getenv("V2")) {action}; }}\n'

    test = "RUN: %S/../build/unit_test\nRUN: env V2=1 %S/../build/unit_test\n"
    files = UNIT | {"unit_test.cpp": source("FAIL()"), "lit.cfg.py": LIT_CONFIG, "a.t": test}
    steps = (CONFIGURE, BUILD, f"{RUN_LIT} src")
    command = project(files, {"unit_test.cpp": source("GTEST_SKIP()")}, steps)
    user.run(*command, "--rev", "changed", status=4)
