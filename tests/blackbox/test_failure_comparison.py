"""Verdicts on a failure that need more than its output. tests/unit/lookalikes.c has the rest."""

import pytest

from harness.projects import BUILD, CONFIGURE, HEAD, PROGRAM, SCRIPT

CONTROL = "add_test(NAME control COMMAND true)\n"
WILL_FAIL = "set_tests_properties(t PROPERTIES WILL_FAIL TRUE)\n"


@pytest.mark.parametrize("inside, status", [(False, 4), (True, 3)])
def test_a_file_that_is_missing_outside_the_trees_is_this_machines(user, project, inside, status):
    path = "$(dirname $0)/data.txt" if inside else user.home / "elsewhere/data.txt"
    files = {"CMakeLists.txt": SCRIPT + CONTROL, "t.sh": "echo FAILED: the sum; exit 1"}
    command = project(files, {"t.sh": f"cat {path}"})
    reason = user.json(*command, "--rev", "changed", status=status)["reason"]
    assert ("elsewhere/data.txt" in (reason or "")) != inside


def test_cis_very_failure_proves_nothing_after_a_file_was_missing(user, project):
    script = "cat $DATA/in.txt; echo t.c:1: main: Assertion \\`ok\\' failed.; exit 1"
    user.write("data/in.txt", "")
    files = {"CMakeLists.txt": SCRIPT + CONTROL, "t.sh": script.replace("$DATA", "/absent/data")}
    in_ci = files | {"t.sh": script.replace("$DATA", str(user.home / "data"))}
    reason = user.json(*project(in_ci, files), "--rev", "changed", status=4)["reason"]
    assert "/absent/data/in.txt" in reason


def test_a_binary_that_finds_no_platform_has_not_failed_its_case(user, project):
    lists = "project(p CXX)\nadd_executable(t t.cpp)\ntarget_link_libraries(t gtest gtest_main)"
    source = """#include <gtest/gtest.h>
struct Platforms : testing::Environment {
  void SetUp() override { ASSERT_FALSE(getenv("HIDDEN")) << "there is no platform"; }
};
auto *platforms = testing::AddGlobalTestEnvironment(new Platforms);
TEST(Device, Lists) { if (getenv("LATE")) atexit(abort); else EXPECT_EQ(1, 2); }
"""
    files = {"CMakeLists.txt": lists, "t.cpp": source}
    command = project(files, steps=(CONFIGURE, BUILD, "build/t"))
    assert "before any case" in user.json(*command, "--env", "HIDDEN=1", status=4)["reason"]
    user.run(*command, "--env", "LATE=1", status=3)


@pytest.mark.parametrize(
    "in_ci, here, status",
    [
        (("", 1), (WILL_FAIL, 0), 3),
        ((WILL_FAIL, 0), ("", 1), 3),
        ((WILL_FAIL, 0), (WILL_FAIL + CONTROL, 0), 1),
    ],
)
def test_success_under_will_fail_is_not_an_exit_code(user, project, in_ci, here, status):
    def files(properties, code):
        return {"CMakeLists.txt": SCRIPT + properties, "t.sh": f"exit {code}"}

    result = user.json(*project(files(*in_ci), files(*here)), "--rev", "changed", status=status)
    assert ("WILL_FAIL" in result["reason"]) == (status == 3)


def test_a_crash_that_moves_between_runs_is_one_failure(user, project):
    script = (
        "echo x >>$COUNTER\n"
        "for stage in $(seq $(wc -l <$COUNTER)); do echo stage $stage; done\n"
        "kill -SEGV $$\n"
    ).replace("$COUNTER", "$(dirname $0)/../counter")
    always_the_same = "echo stage 1; echo stage 2; echo stage 3; kill -SEGV $$"
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": always_the_same}, {"t.sh": script})
    user.run(*command, "--rev", "changed", status=1)


def test_a_sanitizers_report_on_another_line_is_another_failure(user, project):
    lists = PROGRAM + "".join(
        f"target_{step}_options(t PRIVATE -g -fsanitize=address)\n" for step in ("compile", "link")
    )
    source = """#include <stdlib.h>
int main() {
  char *volatile bytes = malloc(4);
  bytes[getenv("LATER") ? 0 : 4] = 1;
  bytes[5] = 1;
}
"""
    command = project({"CMakeLists.txt": lists, "t.c": source})
    user.run(*command, status=1)
    assert "another line" in user.json(*command, "--env", "LATER=1", status=3)["reason"]


TWO_USES = "int a() {\n  return x;\n}\nint b() {\n  return 1;\n}\nint main() {}\n"
SIZED = "template <class T> void f() { static_assert(sizeof(T) < 2); }\nint main() { f<int>(); }"


@pytest.mark.parametrize(
    "in_ci, here, status",
    [
        (TWO_USES, TWO_USES.replace("x;", "2;").replace("1;", "x;"), 3),
        (TWO_USES, "\n" + TWO_USES.replace("1;", "x;"), 1),
        (SIZED, SIZED.replace("<int>", "<double>"), 3),
    ],
    ids=["another line", "one more line", "another type"],
)
def test_one_compiler_error_may_be_two_faults(user, project, in_ci, here, status):
    files = {"CMakeLists.txt": "project(p CXX)\nadd_executable(t t.cpp)\n", "t.cpp": in_ci}
    command = project(files, {"t.cpp": here}, (CONFIGURE, BUILD))
    user.run(*command, "--rev", "changed", status=status)


def test_a_test_that_passed_in_ci_is_not_said_to_have_failed_there(user, project):
    files = {"CMakeLists.txt": SCRIPT + CONTROL, "t.sh": "exit 1"}
    command = project(files, {"CMakeLists.txt": SCRIPT + CONTROL.replace("true", "false")})
    report = user.run(*command, "--test", "control", "--rev", "changed", status=3).out
    assert "failed here, and passed in CI" in report and "in CI   passed" in report
    assert "CI's" not in report.split("Next:")[1]


def test_a_reason_quotes_the_message(user, project):
    newer = HEAD + "message(FATAL_ERROR \"OpenCL 99.1 or higher is required\")"
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": "exit 1"}, {"CMakeLists.txt": newer})
    reason = user.json(*command, "--rev", "changed", status=4)["reason"]
    assert "OpenCL 99.1 or higher is required" in reason


def test_a_line_that_is_tagged_as_passing_is_no_complaint(user, project):
    def harness(failed):
        return f"echo '[fail] {failed}'; echo '[pass] Bad XML [Error=wrong name]'; exit 1"

    files = {"CMakeLists.txt": SCRIPT, "t.sh": harness("Attribute: bool")}
    command = project(files, {"t.sh": harness("Entity transformation")})
    assert "[fail] Attribute" in user.json(*command, status=1)["tests"][0]["expected"]["signature"]
    user.run(*command, "--rev", "changed", status=3)
