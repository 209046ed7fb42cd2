"""Many failures are told as they come, and run together where that cannot change a verdict."""

import re

import pytest

from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT, SHORT
from harness.user import step_logs

ASSERTS = "echo \"t: t.c:1: main: Assertion \\`{}' failed.\"; exit 1"
FOUR = "--jobs", "4"


def with_ctest(**scripts):
    add = "add_test(NAME {0} COMMAND sh ${{CMAKE_SOURCE_DIR}}/{0}.sh)\n"
    files = {f"{name}.sh": script for name, script in scripts.items()}
    return files | {"CMakeLists.txt": HEAD + "".join(map(add.format, scripts))}


def with_lit(**scripts):
    files = with_ctest(**scripts) | {"lit.cfg.py": LIT_CONFIG}
    return files | {f"{name}.t": f"RUN: sh %S/{name}.sh\n" for name in scripts}


def verdicts(result):
    return {test["test"]: test["verdict"] for test in result["tests"]}


def waits_for(path):
    return f"for _ in $(seq 600); do test -e {path} && break; sleep 0.1; done\n"


def test_a_hang_runs_after_the_other_tests_and_their_controls(user, project):
    scripts = {"a_hang": "sleep 60", "b": ASSERTS.format("b"), "c": "exit 3", "control": "true"}
    command = project(with_ctest(**scripts), steps=(CONFIGURE, f"{CTEST} --timeout 1"))
    said = user.run(*command, *SHORT, status=1).err
    assert re.findall(r"\[\d/3\] .*|as a control", said) == [
        "[1/3] b: fails as in CI",
        "as a control",
        "[2/3] c: fails as in CI",
        "[3/3] a_hang: fails as in CI",
    ]


def test_lits_first_failure_is_told_while_it_runs_the_next(user, project):
    """The second test ends only when the user has heard of the first."""
    heard = user.write("heard", "")
    slow = waits_for(heard) + f"test -e {heard} || exit 0\n" + ASSERTS.format("b")
    command = project(with_lit(a=ASSERTS.format("a"), b=slow), steps=(CONFIGURE, f"{RUN_LIT} src"))
    heard.unlink()
    replay = user.start(*command, *SHORT, "--no-sandbox")
    assert "cirepro: [1/2] S :: a.t: fails as in CI\n" in iter(replay.stderr.readline, "")
    heard.touch()
    assert "[2/2] S :: b.t: fails as in CI" in user.finish(replay, 1).err


def test_one_ctest_runs_several_tests_and_keeps_their_outputs_apart(user, project):
    scripts = {name: f"echo {name}{name}; exit 1" for name in "abcd"} | {"silent": "exit 2"}
    command = project(with_ctest(**scripts), {"c.sh": "true"}, (CONFIGURE, CTEST))
    result = user.json(*command, *SHORT, status=1)
    assert len(step_logs(result, "test")) < len(scripts)
    outputs = {test["test"]: test["output"] for test in result["tests"]}
    assert outputs["d"].strip() == "dd" and "Failed" in outputs["silent"]
    assert "dd" not in outputs["silent"]
    changed = user.json(*command, *SHORT, "--rev", "changed", status=1)
    assert [test["test"] for test in changed["tests"] if test["passed"]] == ["c"]


@pytest.mark.parametrize("path", ["left", "${TMPDIR:-.}/left"])
def test_no_test_sees_a_file_that_another_of_its_round_wrote(user, project, path):
    scripts = {name: ASSERTS.format(name) for name in "abc"}
    changes = {
        "b.sh": f"touch {path}; {scripts['b']}",
        "c.sh": f"test -e {path} && exit 0; {scripts['c']}",
    }
    command = project(with_ctest(**scripts), changes, (CONFIGURE, CTEST))
    result = user.json(*command, *SHORT, "--rev", "changed", "--jobs", "1", status=1)
    assert set(verdicts(result).values()) == {"reproduced"}


def meeting(user, me, other):
    """A script's start, which sets `met` if the other test runs at the same time."""
    mine, theirs = user.home / f"in-{me}", user.home / f"in-{other}"
    return (
        f'touch {mine}; case "$(cat /proc/$PPID/cmdline)" in *-j[2-9]*) {waits_for(theirs)}'
        f"met=1; touch {user.home}/met;; esac\n"
    )


def test_failures_run_side_by_side(user, project):
    scripts = {name: ASSERTS.format(name) for name in "abc"}
    scripts |= {x: meeting(user, x, y) + scripts[x] for x, y in ("bc", "cb")}
    command = project(with_ctest(**scripts), steps=(CONFIGURE, CTEST))
    result = user.json(*command, *SHORT, *FOUR, "--no-sandbox", status=1)
    assert set(verdicts(result).values()) == {"reproduced"}
    assert (user.home / "met").exists() and len(step_logs(result, "test")) == 2


def test_what_a_test_does_only_in_company_does_not_count(user, project):
    scripts = {name: ASSERTS.format(name) for name in "abc"}
    changes = {
        "b.sh": meeting(user, "b", "c") + f"test $met || {{ {scripts['b']}; }}",
        "c.sh": meeting(user, "c", "b") + f"test $met || exit 0; {scripts['c']}",
    }
    command = project(with_ctest(**scripts), changes, (CONFIGURE, CTEST))
    result = user.json(*command, *SHORT, *FOUR, "--rev", "changed", "--no-sandbox", status=1)
    assert (user.home / "met").exists()
    assert [test["passed"] for test in result["tests"]] == [False, False, True]


def test_tests_that_may_have_collided_in_ci_are_kept_apart(user, project):
    collides = f"test $met || exit 0; {ASSERTS.format('free')}"
    scripts = {x: meeting(user, x, y) + collides for x, y in ("bc", "cb")}
    files = with_ctest(a=ASSERTS.format("a"), **scripts)
    command = project(files, steps=(CONFIGURE, f"{CTEST} -j3"))
    found = verdicts(user.json(*command, *SHORT, *FOUR, "--no-sandbox", status=1))
    assert [name for name in found if found[name] == "reproduced"] == ["a"]


CASES = """#include <gtest/gtest.h>
#include <sys/stat.h>
static void meet(std::string mine, std::string theirs) {
  const char *place = getenv("PLACE");
  if (!place) return;
  mkdir((place + mine).c_str(), 0777);
  for (int i = 0; i < 600 && access((place + theirs).c_str(), F_OK); i++) usleep(100000);
  if (access((place + theirs).c_str(), F_OK)) GTEST_SKIP();
}
TEST(S, A) { EXPECT_EQ(1, 2); }
TEST(S, B) { meet("/b", "/c"); if (!IsSkipped()) EXPECT_EQ(1, 3); }
TEST(S, C) { meet("/c", "/b"); if (!IsSkipped()) EXPECT_EQ(1, 4); }
"""


def test_googletest_cases_run_side_by_side(user, project):
    lists = "project(p CXX)\nadd_executable(t t.cpp)\ntarget_link_libraries(t gtest gtest_main)\n"
    files = {"CMakeLists.txt": lists, "t.cpp": CASES}
    command = project(files, steps=(CONFIGURE, BUILD, "build/t"))
    place = "--env", f"PLACE={user.home}", "--no-sandbox"
    result = user.json(*command, *SHORT, *FOUR, *place, status=1)
    assert list(verdicts(result).values()) == ["reproduced"] * 3
    assert len(step_logs(result, "test")) == 3
