"""Verdicts that need an experiment: a control, a second run, or the diff between two commits."""

import pytest

from harness.history import FILECHECK
from harness.projects import BUILD, CONFIGURE, CTEST, LIT_CONFIG, PROGRAM, RUN_LIT
from harness.user import step_logs

SCRIPTS = """cmake_minimum_required(VERSION 3.20)
project(p NONE)
enable_testing()
file(GLOB scripts RELATIVE ${CMAKE_SOURCE_DIR} *.sh)
foreach(script ${scripts})
  add_test(NAME ${script} COMMAND sh ${script} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
endforeach()
"""
LIBVA = "echo libva error: vaGetDriverNameByIndex failed"
ASSERT = "echo \"t: t.c:1: main: Assertion 'ok' failed.\"; exit 1"


UNFIT = "--env", "UNFIT=1"


def when_unfit(fault):
    """Shell text that stands for a machine which cannot run the tests."""
    return f'test -z "$UNFIT" || {{ {fault}; }}\n'


@pytest.fixture
def scripts(project):
    """Each script is a ctest test, and runs `setup` first. `changes` are at the tag `changed`."""

    def make(setup, changes, **tests):
        files = {f"{name}.sh": f". ./setup; {text}" for name, text in tests.items()}
        files |= {"CMakeLists.txt": SCRIPTS, "setup": setup}
        return project(files, changes, (CONFIGURE, CTEST))

    return make


@pytest.fixture
def lit(project):
    def make(files, changes, options=""):
        """The step always fails, since Debian's lit exits 0 after an unexpected pass."""
        files = files | {"CMakeLists.txt": SCRIPTS, "lit.cfg.py": LIT_CONFIG}
        return project(files, changes, (CONFIGURE, f"{RUN_LIT} {options} src; false"))

    return make


def runs(result):
    return len(step_logs(result, "test"))


@pytest.mark.parametrize(
    "in_ci, fault",
    [
        ("echo FAILED: the sum is wrong; exit 1", "echo error: no adapter was built; exit 1"),
        ("exit 1", "echo no platform is named Level Zero; exit 1"),
    ],
    ids=["looks different", "looks the same"],
)
def test_a_control_that_fails_blames_the_setup(user, scripts, in_ci, fault):
    command = scripts(when_unfit(fault), {"setup": fault}, sum=in_ci, product="true")
    user.run(*command, "--rev", "changed", status=4 if in_ci == "exit 1" else 3)
    result = user.json(*command, *UNFIT, status=4)
    assert "product.sh passed in CI, but fails here too" in result["reason"]
    assert fault[len("echo ") : -len("; exit 1")] in result["reason"]
    assert result["runs"] == 0

    sound = user.json(*command, status=1)
    assert "the control product.sh passed here" in sound["notes"]
    assert (sound["runs"], runs(sound)) == (1, 2)


def test_a_certain_match_costs_no_extra_run(user, scripts):
    assert runs(user.json(*scripts("", {}, sum=ASSERT, product="true"), status=1)) == 1


def test_a_control_that_is_gone_gives_way_to_the_next(user, scripts):
    changes = {"sum2.sh": None, "sum.sh": "echo FAILED: the file; exit 1"}
    command = scripts("", changes, sum="echo FAILED: the sum; exit 1", sum2="true", other="true")
    result = user.json(*command, "--rev", "changed", status=3)
    assert "the control other.sh passed here" in result["notes"]


def test_what_a_passing_run_prints_is_not_the_fault(user, scripts):
    changes = {"setup": "echo MESA: error: failed to choose a device"}
    command = scripts(LIBVA, changes, sum="echo error: the sum is 3; exit 1", product="true")
    (test,) = user.json(*command, status=1)["tests"]
    assert test["expected"]["signature"] == "check: error: the sum is N"
    (test,) = user.json(*command, "--rev", "changed", status=1)["tests"]
    assert test["observed"]["signature"] == "check: error: the sum is N"


def test_words_that_change_between_runs_are_not_compared(user, scripts):
    def complaint(verb):
        return f"echo FAILED: worker_$$ cannot {verb} kernel_$(mktemp -u XXXXXX).spv; exit 1"

    command = scripts("", {"load.sh": complaint("write")}, load=complaint("read"))
    result = user.json(*command, status=1)
    assert (result["match"], result["runs"], runs(result)) == ("signature", 1, 2)
    assert any("no control has checked" in note for note in result["notes"])
    user.run(*command, "--rev", "changed", status=3)
    assert user.json(*command, "--repeat", "3", status=1)["reproductions"] == 3


def test_a_recipe_of_the_first_release_needs_no_new_field(user, scripts):
    test = "echo error: retrying; echo FAILED: the sum; exit 1"
    changes = {"sum.sh": ". ./setup; echo FAILED: the file; exit 1"}
    _, log, *options = scripts(LIBVA, changes, sum=test, product="true")
    user.run("recipe", log, "-o", "recipe.yaml")

    def as_released(recipe):
        kept = "test suite kind signature complaint status message line".split()
        recipe["failures"] = [{key: recipe["failures"][0][key] for key in kept}]

    recipe = user.edit(user.home / "recipe.yaml", as_released)
    assert user.json("replay", recipe, *options, status=1)["match"] == "signature"
    user.run("replay", recipe, *options, "--rev", "changed", status=3)


def test_a_pass_that_says_it_skipped(user, scripts):
    command = scripts("", {"sum.sh": "echo Skipping test"}, sum=ASSERT)
    assert "Skipping test" in user.json(*command, "--rev", "changed", status=4)["reason"]


def test_a_test_that_is_killed(user, scripts):
    command = scripts("", {"sum.sh": "kill -KILL $$"}, sum=ASSERT)
    assert "SIGKILL" in user.json(*command, "--rev", "changed", status=4)["reason"]


def test_a_test_that_runs_out_of_memory(user, scripts):
    thrown = "terminate called after throwing an instance of 'std::bad_alloc'"
    command = scripts("", {"sum.sh": f'echo "{thrown}"; kill -ABRT $$'}, sum=ASSERT)
    assert "std::bad_alloc" in user.json(*command, "--rev", "changed", status=4)["reason"]


def test_a_nul_byte_hides_nothing_that_follows_it(user, lit):
    command = lit({"a.t": "RUN: sh %S/a.sh\n", "a.sh": f"printf 'a\\0b\\n'; {ASSERT}"}, {})
    assert user.json(*command, status=1)["match"] == "signature"


def test_a_control_that_lit_skips(user, lit):
    files = {"a.t": "RUN: false\n", "b.t": "REQUIRES: level_zero\nRUN: true\n"}
    _, log, *options = lit(files, {}, "--param CI=1")
    user.run("recipe", log, "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda recipe: recipe.pop("lit"))
    reason = user.json("replay", recipe, *options, status=4)["reason"]
    assert "S :: b.t passed in CI" in reason and "UNSUPPORTED" in reason


def test_a_compiler_that_cannot_build_any_test(user, lit):
    files = {
        "a.t": "RUN: sh %S/compile bad\n",
        "b.t": "RUN: sh %S/compile good\n",
        "compile": when_unfit("echo t.cpp:1:1: error: sycl.hpp not found; exit 1")
        + "test $1 = good || { echo t.cpp:1:1: error: no member named wait; exit 1; }",
    }
    assert "sycl.hpp not found" in user.json(*lit(files, {}), *UNFIT, status=4)["reason"]


def test_a_neighbour_stands_in_when_the_log_names_no_pass(user, lit):
    files = {
        "a.t": "RUN: sh %S/run a\n",
        "b.t": "RUN: sh %S/run b\n",
        "run": when_unfit("echo error: no adapter; exit 1")
        + "test $1 = b || { echo FAILED: the sum; exit 1; }",
    }
    command = lit(files, {}, "-s")
    reason = user.json(*command, *UNFIT, status=4)["reason"]
    assert "S :: b.t is not known to fail in CI, but fails here too" in reason
    user.write("clone/run", "echo FAILED: the test named $1; exit 1")
    user.run(*command, "--working-tree", status=3)


def test_an_expected_failure_that_does_not_compile(user, lit):
    files = {"a.t": "XFAIL: *\nRUN: sh %S/t\n", "t": "true"}
    command = lit(files, {"t": "echo t.cpp:1:1: error: no such header; exit 1"})
    assert "no such header" in user.json(*command, "--rev", "changed", status=4)["reason"]


def test_filechecks_short_input_is_shown(user, lit):
    test = f"# RUN: echo no plugin | {FILECHECK} %s\n# CHECK: sum\n"
    command = lit({"a.t": test}, {})
    assert "Input was: no plugin" in user.run("inspect", command[1]).out
    assert user.run(*command, status=1).out.count("FileCheck was given: no plugin") == 2


@pytest.mark.parametrize(
    "in_ci, here, status",
    [
        ("echo x", "echo Skipping test", 4),
        ("echo Skipping test", "echo Skipping test", 1),
        ("echo one; echo x; echo two", "echo one; echo x", 3),
        ("echo one; echo x; echo two", "echo one; echo y; echo two", 1),
    ],
)
def test_one_directive_fails_for_several_causes(user, lit, in_ci, here, status):
    run = f"RUN: sh %S/a.sh | {FILECHECK} %s\n"
    command = lit({"a.t": run + "CHECK: one\nCHECK-NEXT: two\n", "a.sh": in_ci}, {"a.sh": here})
    user.run(*command, "--rev", "changed", status=status)


def test_the_line_is_followed_from_cis_commit(user, project):
    def source(head, first, second):
        return (
            f"{head}#include <assert.h>\n#define OK(call) {{ int Err = call; assert(Err == 0); }}\n"
            f"int open_it() {{ return {first}; }}\nint send_it() {{ return {second}; }}\n"
            "int main() {\n  OK(open_it());\n  OK(send_it());\n}\n"
        )

    # The added line gives the first use the number that the second had in CI.
    files = {"CMakeLists.txt": PROGRAM, "t.c": source("", 0, 1)}
    command = project(files, {"t.c": source("// Hello.\n", 1, 0)})
    assert "another line" in user.json(*command, "--rev", "changed", status=3)["reason"]
    user.write("clone/t.c", source("// Hello.\n", 0, 1))
    assert user.json(*command, "--working-tree", status=1)["match"] == "signature"


CASES = """#include <fstream>
#include <gtest/gtest.h>
std::string setting(int index) {
  if (!index && getenv("UNFIT")) return "none";
  std::ifstream file(SETTINGS);
  std::string word;
  while (index-- >= 0) file >> word;
  return word;
}
struct Queue : testing::TestWithParam<int> {
  void SetUp() override { if (setting(0) == "none") FAIL() << "no such platform"; }
};
TEST_P(Queue, Works) { ASSERT_TRUE(GetParam() >= stoi(setting(1))); }
TEST_P(Queue, Exists) {}
INSTANTIATE_TEST_SUITE_P(, Queue, testing::Range(0, 5), [](auto &info) {
  return setting(0) + "___Device___PARAM_" + std::to_string(info.param); });
"""
BINARY = """project(p CXX)
enable_testing()
add_executable(unit t.cpp)
target_compile_definitions(unit PRIVATE SETTINGS="${CMAKE_SOURCE_DIR}/settings")
target_link_libraries(unit gtest gtest_main)
add_test(NAME unit COMMAND unit --gtest_brief=1)
"""


def test_cases_on_another_vendors_device(user, project):
    files = {"CMakeLists.txt": BINARY, "t.cpp": CASES, "settings": "Acme 3"}
    command = project(files, {}, (CONFIGURE, BUILD, "build/unit"))
    user.write("clone/settings", "Other 1")
    tests = user.json(*command, "--working-tree", status=1)["tests"]
    assert [test["verdict"] for test in tests] == ["reproduced"] + ["not-reproduced"] * 2
    reason = user.json(*command, *UNFIT, status=4)["reason"]
    assert "passed in CI, but fails here too" in reason and "no such platform" in reason

    user.run("recipe", command[1], "-o", "recipe.yaml")
    recipe = user.edit(
        user.home / "recipe.yaml", lambda r: [failure.pop("controls") for failure in r["failures"]]
    )
    reason = user.json("replay", recipe, *command[2:], *UNFIT, status=4)["reason"]
    assert "Queue.Exists" in reason and "is not known to fail in CI" in reason


def test_each_case_inside_a_test_gets_a_row(user, project):
    command = project({"CMakeLists.txt": BINARY, "t.cpp": CASES, "settings": "Acme 3"})
    user.write("clone/settings", "Other 1")
    done = user.run(*command, "--working-tree", "--markdown", "report.md", status=1)
    assert "only 1 of the 3 cases" in done.out
    assert "Queue.Works/Acme___Device___PARAM_2" in done.out.split("case    not-reproduced  ")[1]
    assert "3 cases" in (user.home / "report.md").read_text()
    user.write("clone/settings", "none 3")
    assert "none passes here" in user.json(*command, "--working-tree", status=4)["reason"]
    user.write("clone/settings", "Other 0")
    user.run(*command, "--working-tree", status=0)
