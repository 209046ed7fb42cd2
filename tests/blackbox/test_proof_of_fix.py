"""A pass of a changed tree counts only against a failure of the unchanged tree here."""

import subprocess

import pytest

from harness import projects
from harness.history import git
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT

LISTS = (
    HEAD
    + """add_library(sum sum.c)
add_library(unused EXCLUDE_FROM_ALL unused.c)
foreach(name t other)
  add_executable(${name} tests/${name}.c)
  target_link_libraries(${name} sum)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
"""
)
TOP = "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
CHECK = "  assert(sum(1, 2) == 3);\n"
TEST = TOP + "int sum(int, int);\nint main() {\n" + CHECK + "}\n"


def library(body):
    return TOP + "int sum(int a, int b) {\n" + body + "\n}\n"


SOUND, BROKEN = library("return a + b;"), library("return a - b;")
FILES = {
    "CMakeLists.txt": LISTS,
    "sum.c": BROKEN,
    "unused.c": "int unused;\n",
    "tests/t.c": TEST,
    "tests/other.c": TEST.replace("(1, 2) == 3", "(1, 0) == 1"),
}
TRACING = {"LOG_CUDA": "level:error;output:file,/var/log/x", "LOG_HIP": "output:file,/var/log/y"}


@pytest.fixture(autouse=True)
def no_sandbox(user):
    """Some of these projects keep count of their runs in the user's home."""
    user.environment["CIREPRO_SANDBOX"] = "off"


def edit(user, files):
    for name, text in files.items():
        user.write(f"clone/{name}", text)


def results(user):
    return len(list(user.results.iterdir()))


def test_a_fix_is_held_against_the_remembered_failure(user, project):
    run = project(FILES)
    user.run(*run, "--repeat", 10, status=1)
    edit(user, {"sum.c": SOUND})
    shown = user.run(*run, "--working-tree").out
    assert "t fixed: failed 10 of 10 before, passed 3 of 3 now" in shown
    assert results(user) == 3  # the failure, the fix, and the fix among the other tests
    assert "already failing" not in user.run(*run, "--working-tree", "--baseline").out


def test_the_unchanged_tree_is_run_once_if_nothing_is_remembered(user, project):
    run = project(FILES, {"sum.c": SOUND})
    test = user.json(*run, "--rev", "changed")["tests"][0]
    assert (test["proof"]["reproductions"], test["proof"]["runs"], test["runs"]) == (10, 10, 3)
    earlier = results(user)
    user.run(*run, "--rev", "changed")
    assert results(user) == earlier + 2


def test_a_comment_fixes_nothing_that_never_failed_here(user, project):
    marker = user.write("only-in-ci", "")
    code = library(f'return access("{marker}", F_OK) ? a + b : a - b;')
    run = project(FILES | {"sum.c": code}, {"sum.c": code + "// fixed\n"})
    marker.unlink()
    result = user.json(*run, "--rev", "changed", status=4)
    assert "the unchanged tree passes here too (10 of 10 runs)" in result["reason"]


def test_a_pass_in_the_sandbox_is_held_against_a_failure_in_it(user, project):
    marker = user.write("private", "")
    code = library(f'return access("{marker}", R_OK) ? a + b : a - b;')
    run = project(FILES | {"sum.c": code}, {"sum.c": code + "// fixed\n"})
    user.run(*run, status=1)
    user.run(*run, "--rev", "changed", env={"CIREPRO_SANDBOX": None}, status=4)


def test_a_patch_of_the_mirror_applies_in_its_directory(user):
    path = "source/adapters/level_zero/adapter.cpp"
    first = (user.world.clone / "unified-runtime" / path).read_text().splitlines()[:2]
    hunk = "@@ -1,2 +1,3 @@\n+// mended\n" + "".join(f" {line}\n" for line in first)
    patch = user.write("mirror.patch", f"--- a/{path}\n+++ b/{path}\n{hunk}")
    result = user.json("replay", user.recipe(), "--patch", patch, status=None)
    assert result["overlay"]["parts"] == ["Unified Runtime"]


def test_a_failure_under_other_settings_proves_nothing(user, project):
    code = library('return getenv("SOUND") ? a + b : a - b;')
    run = project(FILES | {"sum.c": code}, {"sum.c": code + "// fixed\n"})
    user.run(*run, status=1)
    user.run(*run, "--rev", "changed", "--env", "SOUND=1", status=4)


def flaky(user, period):
    """Fails in its first run, and then once in every period."""
    count = user.write("count", "")
    return library(
        f'FILE *f = fopen("{count}", "a");\nlong runs = ftell(f);\nif (b) fputc(0, f);\n'
        f"fclose(f);\nreturn runs % {period} ? a + b : a - b;"
    )


def test_a_flake_needs_the_passes_that_its_rate_calls_for(user, project):
    code = flaky(user, 5)
    run = project(FILES | {"sum.c": code}, {"sum.c": SOUND})
    measured = user.json(*run, "--repeat", 10, status=1)
    assert measured["reproductions"] == 2
    assert user.json(*run, "--rev", "changed")["runs"] == measured["runs_to_trust_fix"] > 20
    edit(user, {"sum.c": code + "// fixed\n"})
    user.run(*run, "--working-tree", status=1)


def test_one_lucky_failure_does_not_let_one_lucky_pass_count(user, project):
    code = flaky(user, 5)
    run = project(FILES | {"sum.c": code}, {"sum.c": code + "// fixed\n"})
    user.write("count", "")
    user.run(*run, status=1)
    user.run(*run, "--rev", "changed", status=1)


def test_a_baseline_blames_no_commit_for_a_flake(user, project):
    run = project(FILES | {"sum.c": flaky(user, 5)}, {"README": "a"})
    user.write("count", "")
    result = user.json(*run, "--rev", "changed", "--baseline", status=1)
    assert result["baseline"]["finding"] == "flaky-on-both"


def test_a_reproduction_lifts_every_doubt(user, project):
    code = library('return getenv("SOUND") ? a + b : a - b;')
    steps = CONFIGURE, BUILD, (CTEST, TRACING)
    run = project(FILES | {"sum.c": code}, {"sum.c": SOUND}, steps)
    doubted = user.run(*run, "--env", "SOUND=1", "--json", status=4).out
    assert all(f"CI's {name} is not replayed" in doubted for name in TRACING)
    user.run(*run, "--rev", "changed")
    user.run(*run, "--env", "SOUND=1")


def test_a_cell_that_reproduces_lifts_the_doubts_of_earlier_cells(user, project):
    code = library('return getenv("SOUND") ? a + b : a - b;')
    run = project(FILES | {"sum.c": code}, steps=(CONFIGURE, BUILD, (CTEST, TRACING)))
    user.run("recipe", run[1], "-o", "r.yaml")
    vary = "--vary", "env.SOUND=1,unset", "--max-jobs", 1
    cells = user.json("matrix", "r.yaml", *run[2:], *vary, status=None)["cells"]
    assert [cell["verdict"] for cell in cells] == ["not-reproduced", "reproduced"]


def test_a_resumed_matrix_keeps_no_cell_of_other_code(user, project):
    run = project(FILES)
    user.run("recipe", run[1], "-o", "r.yaml")
    git(user.home / "clone", "branch", "topic")
    user.write("bin/ssh", "#!/bin/sh\nexit 255\n").chmod(0o755)
    hosts = "--host", "local", "--host", "lost", "--vary", "env.A=1"
    command = "matrix", "r.yaml", *run[2:], "--rev", "topic", *hosts
    options = {"status": None, "env": {"PATH": f"{user.home}/bin:/usr/bin:/bin"}}
    assert user.json(*command, **options)["cells"][0]["verdict"] == "reproduced"
    edit(user, {"sum.c": SOUND})
    git(user.home / "clone", "commit", "--all", "--message", "Fix")
    git(user.home / "clone", "branch", "--force", "topic")
    assert user.json(*command, **options)["cells"][0]["verdict"] == "not-reproduced"


WILL_FAIL = "set_property(TEST t PROPERTY WILL_FAIL ON)\n"
QUIET = TEST.replace(CHECK, "  return sum(1, 2) != 3;\n")
WARNS = "#define CHECK_NOFAIL(x) (void)(x)\n" + TEST
DIFF = 'int bad = sum(1, 2) != 3, lost = 0;\nputs("@@ -1 +1 @@\\n-3\\n+4"); return bad + lost;'
DIFFS = TEST.replace(CHECK, DIFF)


@pytest.mark.parametrize(
    "before, change, reason",
    [
        ({}, {"tests/t.c": TEST.replace(CHECK, "")}, "it was removed from tests/t.c"),
        ({}, {"tests/t.c": TEST.replace(CHECK, "if (0)\n" + CHECK)}, "passes even when"),
        ({}, {"CMakeLists.txt": LISTS + "add_definitions(-DNDEBUG)\n"}, "NDEBUG"),
        ({"tests/t.c": QUIET}, {"CMakeLists.txt": LISTS + WILL_FAIL}, "WILL_FAIL"),
        ({"tests/t.c": QUIET}, {"tests/t.c": QUIET.replace("sum(1, 2) != 3", "0")}, "ends early"),
        ({"tests/t.c": WARNS}, {"tests/t.c": WARNS.replace("assert(", "CHECK_NOFAIL(")}, "even"),
        ({"tests/t.c": DIFFS}, {"tests/t.c": DIFFS.replace("bad + ", "")}, "still prints"),
        (
            {"sum.c": library("assert(b < 2);\nreturn a + b;")},
            {"sum.c": SOUND},
            "it was removed from sum.c",
        ),
    ],
)
def test_a_check_that_no_longer_counts_is_no_fix(user, project, before, change, reason):
    run = project(FILES | before, change)
    assert reason in user.json(*run, "--rev", "changed", status=4)["reason"]


def test_the_headline_says_when_only_the_test_was_mended(user, project):
    wrong = {"sum.c": SOUND, "tests/t.c": TEST.replace("== 3", "== 4")}
    run = project(FILES | wrong, {"tests/t.c": TEST, "sum.c": SOUND + "// see the test\n"})
    assert "fixed only by the edit to the test (tests/t.c)" in user.run(*run, "--rev=changed").out


def test_a_true_fix_may_rewrite_its_test(user, project):
    run = project(FILES, {"sum.c": SOUND, "tests/t.c": TEST.replace(CHECK, "")})
    shown = user.run(*run, "--rev", "changed").out
    assert "t fixed: " in shown and "CI's version of the test passes on the changed code" in shown


def test_a_fix_that_renames_what_its_test_calls_is_no_edit_of_the_test_alone(user, project):
    mended = FILES | {"sum.c": SOUND}
    names = "sum.c", "tests/t.c", "tests/other.c"
    run = project(FILES, {name: mended[name].replace("sum(", "add(") for name in names})
    assert "t fixed: " in user.run(*run, "--rev", "changed").out


def test_a_time_zone_is_no_path(user, project):
    code = library('return getenv("TZ") ? a - b : a + b;')
    steps = CONFIGURE, BUILD, (CTEST, {"TZ": "Asia/Tokyo"})
    user.run(*project(FILES | {"sum.c": code}, steps=steps), status=1)


LIT = {
    "CMakeLists.txt": "project(p NONE)\n",
    "tool.sh": "exit 3\n",
    "test/lit.cfg.py": LIT_CONFIG,
    "test/a.t": "RUN: sh %S/../tool.sh\n",
}


@pytest.mark.parametrize(
    "change, status, words",
    [
        ({"tool.sh": "", "test/a.t": "RUN: bash -e %S/../tool.sh -v\n"}, 0, "a.t fixed: "),
        ({"test/a.t": "RUN: sh %S/../tool.sh || true\n"}, 4, "now has `|| true`"),
        ({"test/a.t": LIT["test/a.t"] + "REQUIRES: gpu\n"}, 4, "failed before, now skips: Test re"),
    ],
)
def test_an_edited_run_line(user, project, change, status, words):
    run = project(LIT, change, (CONFIGURE, f"{RUN_LIT} src/test"))
    assert words in user.run(*run, "--rev", "changed", status=status).out


def test_a_case_that_now_skips_gives_its_reason(user, project):
    case = "#include <gtest/gtest.h>\nTEST(Mask, Works) {\n%s\n  ASSERT_EQ(1, 2);\n}\n"
    lists = "project(p CXX)\nadd_executable(u u.cpp)\ntarget_link_libraries(u gtest gtest_main)\n"
    files = {"CMakeLists.txt": lists, "u.cpp": case % ""}
    skip = {"u.cpp": case % 'GTEST_SKIP() << "no node mask";'}
    run = project(files, skip, (CONFIGURE, BUILD, "build/u"))
    reason = user.json(*run, "--rev", "changed", status=4)["reason"]
    assert reason == "failed before, now skips: no node mask"


def test_a_control_that_the_change_broke_does_not_blame_the_setup(user, project):
    run = project(FILES, {"sum.c": library("assert(a > 5);\nreturn a + b;")})
    result = user.json(*run, "--rev", "changed", status=3)
    assert "the change breaks other too, which passes here without it" in result["notes"]


def test_a_control_that_trips_the_same_assertion_leaves_the_fix_open(user, project):
    code = library("assert(b < 2);\nreturn a + b;")
    run = project(FILES | {"sum.c": code}, {"sum.c": code.replace("{", "{ b += 9;")})
    assert "now so does other" in user.json(*run, "--rev", "changed", status=4)["reason"]


def test_a_change_that_nothing_built_reads_was_not_tried(user, project):
    run = project(FILES)
    edit(user, {"README.md": "notes"})
    user.run(*run, "--working-tree", status=1)
    edit(user, {"unused.c": "int mended;\n"})
    assert "reads unused.c" in user.json(*run, "--working-tree", status=4)["reason"]
    edit(user, {"sum.c": BROKEN + "// mended\n"})
    user.run(*run, "--working-tree", status=1)


def test_a_working_tree_is_merged_as_the_pull_request_was(user, project):
    uses_limit = library("return LIMIT > 2 ? a + b : a - b;").replace(TOP, '#include "limit.h"\n')
    run = project(FILES | {"sum.c": uses_limit, "limit.h": "#define LIMIT 2\n"})
    clone = user.home / "clone"
    merged = git(clone, "rev-parse", "ci^{tree}")

    def commit(files, *parents):
        git(clone, "checkout", "--force", "--detach", "ci")
        edit(user, files)
        git(clone, "add", "--all")
        options = [f"-p{parent}" for parent in parents]
        return git(clone, "commit-tree", *options, "-m", "a", git(clone, "write-tree"))

    old_limit = {"limit.h": "#define LIMIT 3\n"}
    root = commit({"sum.c": SOUND} | old_limit)
    base, head = commit({"sum.c": SOUND}, root), commit(old_limit, root)
    merge = git(clone, "commit-tree", "-p", base, "-p", head, "-m", "Merge", merged)
    git(clone, "checkout", "--force", "--detach", head)
    user.run("recipe", run[1], "-o", "r.yaml")
    source = {"commit": merge, "parents": [base, head]}
    user.edit(user.home / "r.yaml", lambda recipe: recipe["source"].update(source))

    replay = "replay", "r.yaml", *run[2:], "--working-tree"
    edit(user, {"sum.c": uses_limit + "// fixed\n"})
    user.run(*replay, status=1)
    script = user.write("plan.sh", user.run(*replay, "--dry-run").out)
    subprocess.run(["sh", script], cwd=user.home, env=user.environment, capture_output=True)
    (limit,) = user.home.glob("cirepro-work/**/src/limit.h")
    assert limit.read_text() == "#define LIMIT 2\n"

    git(clone, "commit", "--all", "--message", "Say that it is fixed")
    committed = *replay[:-1], "--rev", "HEAD"
    user.run(*committed, status=1)
    user.write("plan.sh", user.run(*committed, "--dry-run").out)
    limit.unlink()
    subprocess.run(["sh", script], cwd=user.home, env=user.environment, capture_output=True)
    assert limit.read_text() == "#define LIMIT 2\n"
    assert user.json(*replay[:-1], "--rev", root)["tests"][0]["passed"]

    edit(user, {"sum.c": uses_limit.replace("> 2", "> 1")})
    assert "t fixed: " in user.run(*replay).out
    edit(user, {"limit.h": "#define LIMIT 4\n"})
    assert "does not merge" in user.json(*replay, status=4)["reason"]


def test_bisect_searches_on_when_its_culprit_was_reverted(user, project):
    run = project(FILES)
    clone = user.home / "clone"
    again = BROKEN.replace("a - b", "a ^ b ^ b")
    commits = []
    for number, code in enumerate([SOUND] + [BROKEN] * 4 + [SOUND, again, again]):
        edit(user, {"sum.c": code, "README": str(number)})
        git(clone, "add", "--all")
        git(clone, "commit", "--message", f"Change {number}")
        commits.append(git(clone, "rev-parse", "HEAD"))
    user.run("recipe", run[1], "-o", "r.yaml")
    ends = "--good", commits[0], "--bad", commits[-1]
    found = user.json("bisect", "r.yaml", *run[2:], *ends, status=None)
    assert (found["first_bad"], found["reverted"]) == (commits[6], [commits[1]])


def test_explain_claims_nothing_that_it_did_not_try(user, project):
    run = project(FILES)
    user.run("recipe", run[1], "-o", "r.yaml")
    finding = user.json("explain", "r.yaml", *run[2:], status=None)["finding"]
    assert finding.startswith("It reproduces, but no factor could be tried")


GOOGLETEST = HEAD.replace("p C", "p CXX") + (
    "file(GLOB sources *.cpp)\nadd_executable(t ${sources})\n"
    "target_link_libraries(t gtest gtest_main)\nadd_test(NAME t COMMAND t)\n"
)


@pytest.mark.parametrize("check, status", [("1 + 1, 3", 1), ("2 + 2, 5", 3)])
def test_a_failure_follows_its_file_to_a_new_name(user, project, check, status):
    case = "#include <gtest/gtest.h>\nTEST(Sum, Small) {\n  EXPECT_EQ(%s);\n}\n"
    run = project(
        {"CMakeLists.txt": GOOGLETEST, "old.cpp": case % "1 + 1, 3"},
        {"old.cpp": None, "new.cpp": case % check},
    )
    user.run(*run, "--rev", "changed", status=status)


def test_a_cmake_script_that_fails_is_a_failed_check(user, project):
    lists = HEAD + "add_test(NAME t COMMAND cmake -P ${CMAKE_SOURCE_DIR}/golden.cmake)\n"
    script = (
        "file(READ ${CMAKE_CURRENT_LIST_DIR}/made text)\n"
        'if(NOT text)\n  message(FATAL_ERROR "nothing was made")\nendif()\n'
        'if(NOT text STREQUAL right)\n  message(FATAL_ERROR "the output differs")\nendif()\n'
    )
    run = project({"CMakeLists.txt": lists, "golden.cmake": script, "made": "wrong"})
    user.run(*run, status=1)
    edit(user, {"made": "right"})
    assert user.json(*run, "--working-tree")["runs"] > 1
    edit(user, {"made": ""})
    user.run(*run, "--working-tree", status=3)
    edit(user, {"made": "wrong", "golden.cmake": script.replace('FATAL_ERROR "the', 'STATUS "the')})
    user.run(*run, "--working-tree", status=4)


def test_a_fix_that_breaks_another_test_is_a_different_failure(user, project):
    run = project(FILES, {"sum.c": library("return 3;")})
    shown = user.run(*run, "--rev", "changed", status=3).out
    assert "t no longer fails, but other now does" in shown
    edit(user, {"sum.c": SOUND})
    assert "It breaks nothing else" in user.run(*run, "--working-tree").out


def test_a_test_that_fails_without_the_fix_too_is_not_held_against_it(user, project):
    marker = user.write("only-in-ci", "")
    other = TOP + f'int main() {{ assert(!access("{marker}", F_OK)); }}\n'
    run = project(FILES | {"tests/other.c": other}, {"sum.c": SOUND})
    marker.unlink()
    user.run(*run, "--rev", "changed")


@pytest.mark.parametrize("runner", ["googletest", "catch2", "lit"])
def test_each_runner_shows_what_a_fix_breaks(user, project, runner):
    sources = {
        "googletest": "#include <gtest/gtest.h>\n"
        "TEST(A, Mended) { EXPECT_EQ(NUM, 2); }\nTEST(B, Other) { EXPECT_EQ(NUM, 1); }\n",
        "catch2": f"{projects.CATCH2_MAIN}"
        "int main(int count, char **words) { return Catch::Session().run(count, words); }\n"
        'TEST_CASE("Mended") { CHECK(NUM == 2); }\nTEST_CASE("Other") { CHECK(NUM == 1); }\n',
    }
    if runner == "lit":
        files = {
            "CMakeLists.txt": HEAD,
            "test/lit.cfg.py": LIT_CONFIG,
            "test/Mended.t": "RUN: grep 2 %S/../n.h\n",
            "test/Other.t": "RUN: grep 1 %S/../n.h\n",
        }
        steps = (CONFIGURE, BUILD, f"{RUN_LIT} src/test")
    else:
        lists = GOOGLETEST
        if runner == "catch2":
            lists = lists.replace("gtest gtest_main", "")
            lists = lists.replace("file(", projects.FIND_CATCH2 + "file(")
        files = {"CMakeLists.txt": lists, "t.cpp": '#include "n.h"\n' + sources[runner]}
        steps = (CONFIGURE, BUILD, "build/t")
    run = project(files | {"n.h": "#define NUM 1\n"}, {"n.h": "#define NUM 2\n"}, steps)
    (broken,) = user.json(*run, "--rev", "changed", status=3)["tests"][0]["proof"]["breaks"]
    assert "Other" in broken


@pytest.mark.parametrize("target, status", [("", 3), (" --target sum", 0)])
def test_a_fix_of_the_build_must_finish_what_ci_was_building(user, project, target, status):
    code = "int sum(int a, int b) { return add(a, b); }\n"
    lists = LISTS + "target_compile_options(sum PRIVATE -Werror)\n"
    run = project(
        FILES | {"CMakeLists.txt": lists, "sum.c": code},
        {"sum.c": "int add(int, int);\n" + code},
        (CONFIGURE, BUILD + target),
    )
    shown = user.run(*run, "--rev", "changed", status=status).out
    assert ("undefined reference to" in shown) == bool(status)


def test_a_tool_that_lit_checks_is_no_part_of_the_test(user, project):
    tool = '#include <stdio.h>\nint main() { puts("%s"); }\n'
    files = {
        "CMakeLists.txt": HEAD + "add_executable(tool tool.c)\n",
        "tool.c": tool % "wrong",
        "test/lit.cfg.py": LIT_CONFIG,
        "test/a.t": "RUN: cc %S/../tool.c -o %t && %t | grep right\n",
    }
    run = project(files, {"tool.c": tool % "right"}, (CONFIGURE, BUILD, f"{RUN_LIT} src/test"))
    assert "a.t fixed: " in user.run(*run, "--rev", "changed").out


def test_a_test_that_always_skips_many_parts_can_be_fixed(user, project):
    notices = "".join(f'  puts("{name}vector is not supported");\n' for name in "abcdefghijkl")
    test = TEST.replace(CHECK, notices + "  fflush(stdout);\n" + CHECK)
    user.run(*project(FILES | {"tests/t.c": test}, {"sum.c": SOUND}), "--rev", "changed")


@pytest.mark.parametrize("mended, status", [(SOUND, 0), (BROKEN, 4)])
def test_a_fix_of_the_build_must_pass_the_tests_that_ci_never_reached(
    user, project, mended, status
):
    """CI's commit is the first, so nothing shows that the tests ever passed here."""
    run = project(FILES | {"sum.c": library("return a + c;")}, {"sum.c": mended})
    assert ("t failed twice" in user.run(*run, "--rev", "changed", status=status).out) == (
        status == 4
    )


@pytest.mark.parametrize("earlier, status", [(SOUND, 3), (BROKEN, 0)])
def test_those_tests_are_held_against_the_commit_before_cis(user, project, earlier, status):
    git(user.home, "init", "--quiet", "clone")
    edit(user, FILES | {"sum.c": earlier})
    git(user.home / "clone", "add", "--all")
    git(user.home / "clone", "commit", "--quiet", "--message", "earlier")
    run = project(FILES | {"sum.c": library("return a + c;")}, {"sum.c": BROKEN})
    user.run(*run, "--rev", "changed", status=status)


def test_a_new_skip_counts_among_many_notices(user, project):
    notices = "".join(f'  puts("{name}vector is not supported");\n' for name in "abcdefghijkl")
    test = TEST.replace(CHECK, notices + "  fflush(stdout);\n" + CHECK)
    skips = library('puts("skipping the sum");\nexit(0);')
    run = project(FILES | {"tests/t.c": test}, {"sum.c": skips})
    assert "now skips" in user.run(*run, "--rev", "changed", status=4).out
