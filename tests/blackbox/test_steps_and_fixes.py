"""What counts as a fix where only a step's status tells of the failure."""

import pytest

from harness.projects import BUILD, CONFIGURE, CTEST, PROGRAM, WORKFLOW, workflow_of

STEPS = "--from", "steps"
FIXED = "--rev", "changed", "--budget", "1"
MAKEFILE = "check:\n\tcc test.c sum.c -o test\n\t./test\n"
TEST = """#include <stdio.h>
int sum(void);
int main(void) {
  if (sum() != 2) {
    puts("FAIL: the sum is wrong");
    return 1;
  }
  return 0;
}
"""
PLAIN = {"Makefile": MAKEFILE, "test.c": TEST, "sum.c": "int sum(void) { return 3; }\n"}


@pytest.mark.parametrize(
    "change, status",
    [
        ({"sum.c": "int sum(void) { return 2; }\n"}, 0),
        ({"sum.c": "int sum(void) { return 2; }\n", "Makefile": "# Checks.\n" + MAKEFILE}, 0),
        ({"Makefile": MAKEFILE.replace("./test", "-./test")}, 4),
        ({"Makefile": "check:\n"}, 4),
        ({"test.c": TEST.replace("return 1", "return 0")}, 4),
        ({"test.c": "int main(void) { return 0; }\n"}, 4),
    ],
)
def test_a_pass_that_only_an_edit_of_the_check_made_is_no_fix(user, project, change, status):
    command = project(PLAIN, change, steps=("make -C src check",))
    user.run(*command, *STEPS, *FIXED, status=status)


def test_a_step_that_passes_at_cis_commit_may_have_done_nothing(user, project):
    steps = ('test -z "$ONLY_IN_CI" || grep good src/data.txt',)
    command = project({"data.txt": "bad"}, steps=steps, machine={"ONLY_IN_CI": "1"})
    assert "exit status" in user.json(*command, *STEPS, status=4)["reason"]


def test_a_fix_in_the_workflow_is_not_said_to_have_failed(user, project):
    fix = {WORKFLOW: workflow_of(("grep bad src/data.txt",), {})}
    command = project({"data.txt": "bad"}, fix, steps=("grep good src/data.txt",))
    assert "edits the workflow's step" in user.json(*command, *STEPS, *FIXED, status=4)["reason"]


def test_a_variable_that_an_earlier_step_no_longer_hands_on_is_gone(user, project):
    steps = ("if grep -q bad src/data.txt; then echo BAD=1 >>$GITHUB_ENV; fi", 'test -z "$BAD"')
    command = project({"data.txt": "bad"}, {"data.txt": "good"}, steps=steps)
    user.run(*command, *STEPS, *FIXED)


LOOK = {"id": "look", "run": "echo word=$(cat src/data.txt) >>$GITHUB_OUTPUT"}


@pytest.mark.parametrize(
    "check, words",
    [
        ({"run": "test ${{ steps.look.outputs.word }} = good"}, "the output word is good here"),
        ({"if": "steps.look.outputs.word == 'bad'", "run": "exit 1"}, "CI ran the step only `if:"),
    ],
)
def test_what_ci_worked_out_for_its_own_tree_does_not_condemn_a_fix(user, project, check, words):
    command = project({"data.txt": "bad"}, {"data.txt": "good"}, steps=(LOOK, check))
    assert words in user.json(*command, *STEPS, *FIXED, status=4)["reason"]


def test_a_program_that_a_step_leaves_running_serves_the_next(user, project):
    steps = (
        "mkfifo answer; (sleep 1; cat src/data.txt >answer) >/dev/null 2>&1 &",
        "timeout 20 cat answer | grep good",
    )
    command = project({"data.txt": "bad"}, {"data.txt": "good"}, steps=steps)
    user.run(*command, *STEPS, *FIXED)


def test_the_lines_of_a_diff_are_not_taken_for_a_quotation(user, project):
    files = {"expected.txt": "1\n", "data.txt": "-1\n"}
    command = project(files, {"data.txt": "1\n"}, steps=("diff src/expected.txt src/data.txt",))
    user.run(*command, *STEPS, status=1)
    user.run(*command, *STEPS, *FIXED)


def test_a_fixed_build_is_followed_by_its_tests(user, project):
    files = {"CMakeLists.txt": PROGRAM, "t.c": "int main() { return x; }"}
    steps = CONFIGURE, BUILD, {"run": CTEST}
    command = project(files, {"t.c": "int main() { return 1; }"}, steps=steps)
    result = user.json(*command, *STEPS, "--rev", "changed", status=4)
    assert "but then t failed twice" in result["reason"]


def test_the_failed_step_finds_the_files_that_it_changed_as_they_were(user, project):
    steps = ("sed -i s/bad/good/ src/data.txt; git -C src diff --exit-code --stat; rm src/gone",)
    command = project({"data.txt": "bad", "gone": ""}, {"data.txt": "good"}, steps=steps)
    user.run(*command, *STEPS, *FIXED, "--repeat", "3")


def test_a_step_that_mends_what_it_finds_fails_each_time(user, project):
    steps = ("grep -q bad src/data.txt || exit 0; echo good >src/data.txt; echo Changed; exit 1",)
    command = project({"data.txt": "bad"}, steps=steps)
    test = user.json(*command, *STEPS, "--repeat", "3", status=1)["tests"][0]
    assert (test["reproductions"], test["runs"]) == (3, 3)


UNLINKED = {"CMakeLists.txt": PROGRAM, "t.c": "int f(); int main() { f(); }", "f.c": "int f() {}"}


@pytest.mark.parametrize(
    "lists, status", [(PROGRAM + "target_sources(t PRIVATE f.c)", 0), ("project(p C)", 4)]
)
def test_a_build_file_mends_a_build_only_if_the_target_is_made(user, project, lists, status):
    command = project(UNLINKED, {"CMakeLists.txt": lists}, steps=(CONFIGURE, BUILD))
    user.run(*command, *STEPS, *FIXED, status=status)


def test_a_fix_that_fails_under_an_option_which_the_short_replay_dropped(user, project):
    check = '#include <assert.h>\n#include "limit.h"\nint main() { assert(LIMIT < 5); return END; }'
    files = {"CMakeLists.txt": PROGRAM, "t.c": check, "limit.h": "enum { LIMIT = 6, END };"}
    fix = "#ifdef STRICT\nenum { LIMIT = 4, END = 1 };\n#else\nenum { LIMIT = 4, END = 0 };\n#endif"
    steps = f"{CONFIGURE} $(echo -DCMAKE_C_FLAGS=-DSTRICT)", BUILD, CTEST
    command = project(files, {"limit.h": fix}, steps=steps)
    assert "in a new way" in user.json(*command, "--rev", "changed", status=3)["reason"]
    unasked = user.json(*command, "--rev", "changed", "--no-sandbox")
    assert not unasked["ran_rest"] and any("--from steps" in note for note in unasked["notes"])


def test_a_fix_must_build_the_other_tests_that_all_leaves_out(user, project):
    lists = PROGRAM + "add_executable(other EXCLUDE_FROM_ALL other.c)\nadd_test(other other)\n"
    files = {
        "CMakeLists.txt": lists,
        "t.c": '#include <assert.h>\n#include "limit.h"\nint main() { assert(LIMIT < 5); }',
        "other.c": '#include "limit.h"\nint main() { return END; }',
        "limit.h": "enum { END, LIMIT = 6 };",
    }
    steps = CONFIGURE, f"{BUILD} --target $(echo t other)", CTEST
    command = project(files, {"limit.h": "enum { LIMIT = 4 };"}, steps=steps)
    result = user.json(*command, "--rev", "changed", "--no-sandbox", status=3)
    assert "other.c" in result["reason"]
