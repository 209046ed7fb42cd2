"""`bisect` finds its own good commit, and carries a test or a patch to those that lack it."""

import pytest
import yaml

from blackbox.past import Past
from harness.history import git
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT

QUICK = "--source", "clone", "--yes", "--repeat", "3", "--confidence", "0.5"
PLAIN = "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\nenable_testing()\n"
CHECK = 'grep -q 42 "$1" || { echo "error: wrong answer"; exit 1; }\n'
ADD = "add_test(NAME {0} COMMAND sh ${{CMAKE_SOURCE_DIR}}/{0}.sh ${{CMAKE_SOURCE_DIR}}/answer)\n"
CASES = HEAD.replace(" C)", " CXX)") + "add_executable(unit unit_test.cpp)\n"
READ = '#include <fstream>\nint answer() { int n; std::ifstream(ANSWER) >> n; return n; }\n'
ANSWER = 'target_compile_definitions(unit PRIVATE ANSWER="${CMAKE_SOURCE_DIR}/answer")\n'
OLD_CASE = "#include <gtest/gtest.h>\n" + READ + "TEST(Answer, Old) {}\n"

# The files before the test, those that it adds, and the step that runs it.
RUNNERS = {
    "ctest": (
        {"CMakeLists.txt": PLAIN},
        {"CMakeLists.txt": PLAIN + ADD.format("check"), "check.sh": CHECK},
        CTEST,
    ),
    "lit": (
        {"CMakeLists.txt": PLAIN, "suite/lit.cfg.py": LIT_CONFIG, "suite/old.t": "RUN: true\n"},
        {"suite/new.t": "RUN: sh %S/../llvm/test/c.sh %S/../answer\n", "llvm/test/c.sh": CHECK},
        f"{RUN_LIT} src/suite",
    ),
    "gtest": (
        {
            "CMakeLists.txt": CASES + ANSWER + "target_link_libraries(unit gtest gtest_main)\n",
            "unit_test.cpp": OLD_CASE,
        },
        {"unit_test.cpp": OLD_CASE + "TEST(Answer,\n  IsRight) { ASSERT_EQ(answer(), 42); }\n"},
        "build/unit",
    ),
}


def commit_all(user, **commits):
    """Each keyword is a tag, with the files that its commit changes."""
    git(user.home, "init", "--quiet", "clone")
    for tag, files in commits.items():
        for name, text in files.items():
            user.write(f"clone/{name}", text)
        git(user.home / "clone", "add", "--all")
        git(user.home / "clone", "commit", "--quiet", "--allow-empty", "--message", tag)
        git(user.home / "clone", "tag", tag)


@pytest.mark.parametrize("runner", RUNNERS)
def test_it_steps_back_with_a_test_that_is_newer_than_the_fault(user, project, runner):
    before, added, step = RUNNERS[runner]
    commit_all(user, good=before | {"answer": "42"}, culprit={"answer": "41"})
    project(added, steps=(CONFIGURE, BUILD, step))
    done = user.run("bisect", "job.log", *QUICK, "--json")
    assert yaml.safe_load(done.out)["subject"] == "culprit"
    assert "is carried back" in done.err and "stepping back to 2 commits" in done.err


def test_of_a_fix_that_comes_with_its_test_only_the_test_is_carried(user, project):
    old = {"CMakeLists.txt": PLAIN + ADD.format("old"), "old.sh": "exit 1\n", "answer": "42\n"}
    lists = PLAIN + ADD.format("old") + "set(LATER 1)\n"
    commit_all(user, good=old, culprit={"answer": "41\n"})
    fix = {"CMakeLists.txt": lists + ADD.format("check"), "check.sh": CHECK, "answer": "42\n"}
    project({"CMakeLists.txt": lists}, fix)
    user.write("fix.patch", git(user.home / "clone", "diff", "ci", "changed") + "\n")
    given = "job.log", "--test", "check", "--patch", "fix.patch", "--good", "good"
    found = user.json("bisect", *given, *QUICK)
    assert found["subject"] == "culprit" and found["tests_only"]


def test_a_check_that_was_added_is_kept_on_request(user, project):
    lists = PLAIN + ADD.format("check").replace("/check.sh", "/llvm/test/c.sh")
    old = {"CMakeLists.txt": lists, "llvm/test/c.sh": "exit 0\n", "answer": "42"}
    commit_all(user, good=old, culprit={"answer": "41"})
    project({"llvm/test/c.sh": CHECK})
    assert user.json("bisect", "job.log", *QUICK)["subject"] == "ci"
    assert user.json("bisect", "--keep-tests", "--yes")["subject"] == "culprit"


def test_a_fault_as_old_as_the_history_blames_no_commit(user, project):
    before, added, _ = RUNNERS["ctest"]
    commit_all(user, root=before | {"answer": "41"})
    project(added)
    trusted = f"/compare/sycl...{git(user.home / 'clone', 'rev-parse', 'root')}"
    user.github.faults.append((trusted, lambda request: request.send(200, {"status": "behind"})))
    found = user.json("bisect", "job.log", *QUICK, status=4)
    assert not found["first_bad"] and "no commit that passes was found" in found["reason"]
    # The trusted commit ran with a stranger's test in it.
    saved = [yaml.safe_load(path.read_text()) for path in user.results.glob("*/result.json")]
    assert len(saved) == 2 and all(result["sandbox"] for result in saved)


def test_it_starts_from_what_triage_finds(user, project):
    before, added, _ = RUNNERS["ctest"]
    old = before | added | {"answer": "42"}
    commit_all(user, root=old, good={}, culprit={"answer": "41"}, a={}, b={})
    project({})
    log = [line.split(" ", 1)[-1] for line in (user.home / "job.log").read_text().splitlines()]
    commits = git(user.home / "clone", "rev-parse", "good", "culprit", "ci").split()
    past = Past(user.github)
    for commit, lines in zip(commits, (["1/1 Test #1: check ...   Passed  0.01 sec"], log, log)):
        job = past.add_job(past.add_run(commit=commit), lines)
    found = user.json("bisect", past.url(job), *QUICK)
    assert found["subject"] == "culprit"
    assert [step["candidate"] for step in found["steps"]] == [commits[2], *commits[:2]]
