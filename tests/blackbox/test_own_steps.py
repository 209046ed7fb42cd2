"""--from steps, which lets bash run CI's own scripts."""

import subprocess
from pathlib import Path

import pytest

from harness.history import git
from harness.projects import (
    BUILD,
    CONFIGURE,
    CTEST,
    HEAD,
    LIT_CONFIG,
    PROGRAM,
    RUN_LIT,
    SCRIPT,
    UNIT,
)
from harness.user import step_logs

STEPS = "--from", "steps"
FIXED = "--rev", "changed"
CHECK = '#include <assert.h>\n#include "limit.h"\nint main() { assert(LIMIT < 5); }\n'
FILES = {"CMakeLists.txt": PROGRAM, "t.c": CHECK, "limit.h": "#define LIMIT (2 * SCALE)\n"}
FIX = {"limit.h": "#define LIMIT SCALE\n"}
SCALED = CONFIGURE + " -DCMAKE_C_FLAGS=-DSCALE=3"


def run(script, directory=None, **more):
    return {"run": script} | ({"working-directory": directory} if directory else {}) | more


SHAPES = {
    "a variable that matters": (
        run('echo "CFLAGS=-DSCALE=$(echo 3)" >>$GITHUB_ENV'),
        f"{CONFIGURE}\n{BUILD}",
        CTEST,
    ),
    "a dependency's location in an option": (
        "mkdir -p $RUNNER_TEMP/dep; echo '#define SCALE 3' >$RUNNER_TEMP/dep/scale.h",
        CONFIGURE + ' -DCMAKE_C_FLAGS="-include $RUNNER_TEMP/dep/scale.h"',
        BUILD,
        CTEST,
    ),
    "tests run through a script": ("bash src/ci.sh",),
    "shell logic in the configure step": (
        "for n in 1 2 3; do if (( n > 2 )); then scale=$n; fi; done\n"
        + CONFIGURE
        + " -DCMAKE_C_FLAGS=-DSCALE=$scale",
        BUILD,
        CTEST,
    ),
    "a working directory": (
        "mkdir -p out/here",
        run("cmake ../../src -DCMAKE_C_FLAGS=-DSCALE=3", "${{ github.workspace }}/out/here"),
        run("make", "out/${{ env.PLACE }}", env={"PLACE": "here"}),
        run("ctest --output-on-failure", "out/here"),
    ),
    "a dependency built in an earlier step": (
        "mkdir tools\ncc -xc - -o tools/scale <<'END'\nint main() {\n  return 3;\n}\nEND\n"
        "echo $PWD/tools >>$GITHUB_PATH",
        CONFIGURE + ' -DCMAKE_C_FLAGS=-DSCALE=$(scale || echo $?)',
        BUILD,
        CTEST,
    ),
    "several build trees": (
        f"{SCALED}\ncmake -S src -B other -DCMAKE_C_FLAGS=-DSCALE=1",
        f"{BUILD}\ncmake --build other",
        "ctest --test-dir other",
        CTEST,
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_failure_and_its_fix(user, project, shape):
    files = FILES | {"ci.sh": f"set -e\n{SCALED}\n{BUILD}\n{CTEST}\n"}
    command = project(files, FIX, steps=SHAPES[shape])
    result = user.json(*command, *STEPS, status=1)
    assert (result["match"], result["rung"]) == ("signature", "steps")
    assert "t fixed: failed" in user.run(*command, *FIXED, "--budget", "1").out


def test_a_pass_with_a_doubt_climbs_to_the_steps_and_so_does_a_fix(user, project):
    files = FILES | {"limit.h": "#define LIMIT 1\n", "make.sh": "echo '#define LIMIT 6' >$1"}
    fix = {"make.sh": "echo '#define LIMIT 4' >$1"}
    command = project(files, fix, steps=("sh src/make.sh src/limit.h", CONFIGURE, BUILD, CTEST))
    result = user.json(*command, *FIXED)
    assert result["rung"] == "steps" and result["tests"][0]["proof"]["reproductions"] > 0

    offered = user.json(*command, "--no-sandbox", "--env", "A=b", "--rung", "test", status=4)
    assert "make.sh beforehand" in offered["reason"]
    user.run("cache", "prune", "--all")
    offered = user.json(*command, "--no-sandbox", status=4)
    assert any(note.startswith("--from steps runs CI's own") for note in offered["notes"])


def test_an_edited_recipe_does_not_climb_to_steps_that_lack_the_edit(user, project):
    _, log, *options = project(FILES, steps=(SCALED, BUILD, "touch src/x.h", CTEST))
    user.run("recipe", log, "-o", "recipe.yaml")
    edit = {"args": ["-DCMAKE_C_FLAGS=-DSCALE=1"]}
    user.edit(user.home / "recipe.yaml", lambda recipe: recipe["configure"].update(edit))
    assert user.json("replay", "recipe.yaml", *options, status=4)["rung"] == "test"
    refused = user.json("replay", "recipe.yaml", *options, *STEPS, "--option", "-DA=1", status=4)
    assert "choose their own options" in refused["reason"]


def test_every_checkout_has_its_commit_its_path_and_a_git_directory(user, home, project):
    git(home, "init", "--quiet", "headers")
    user.write("headers/scale.h", "#define SCALE 3\n")
    git(home / "headers", "add", ".")
    git(home / "headers", "commit", "--quiet", "--message", "Scale")
    commit = git(home / "headers", "rev-parse", "HEAD")
    user.github.others["other/headers"] = home / "headers"
    other = {"repository": "other/headers", "path": "src/external/headers"}
    steps = (
        {"uses": "actions/checkout@v4", "with": other},
        f"test $(git -C src/external/headers rev-parse HEAD) = {commit}\n"
        "git -C src diff --exit-code HEAD; test $(git -C src rev-list --count HEAD) = 1\n"
        + CONFIGURE
        + ' -DCMAKE_C_FLAGS="-include ${{ github.workspace }}/src/external/headers/scale.h"',
        BUILD,
        CTEST,
    )
    command = project(FILES, FIX, steps=steps, repositories={"other/headers": home / "headers"})
    user.run(*command, *STEPS, status=1)
    user.github.faults.append(("", lambda request: request.send(500) or True))
    user.run(*command, *STEPS, *FIXED, "--budget", "1")


@pytest.mark.parametrize("sandbox", ["", "landlock"])
def test_what_needs_cis_machine_is_skipped_and_listed(user, home, project, sandbox):
    private = user.write("private", "made up")
    steps = (
        run(f"sudo touch {home}/installed", name="install"),
        run("curl -H 'Authorization: ***' http://127.0.0.1:1/", name="upload"),
        {"uses": "someone/setup@v1"},
        f"cat {private} || echo hidden; echo gone >{private} || true; test -f {private}.ci",
        SCALED,
        BUILD,
        CTEST,
    )
    user.write("private.ci", "")
    skipped = {"install": "", "upload": "", "someone/setup": ""}
    command = project(FILES, steps=steps, stand_ins=skipped)
    private.write_text("made up")
    result = user.json(*command, *STEPS, env={"CIREPRO_SANDBOX": sandbox}, status=1)
    doubts = "\n".join(result["tests"][0]["doubts"])
    for words in ("`sudo touch", "needs a secret", "someone/setup@v1"):
        assert words in doubts
    assert not (home / "installed").exists() and private.read_text() == "made up"
    assert not any("made up" in log for log in step_logs(result, "step"))


def test_the_steps_need_consent_and_without_a_sandbox_the_typed_option(user, project):
    command = project(FILES, steps=("echo a-step-of-ci", SCALED, BUILD, CTEST))
    unasked = [word for word in command if word != "--yes"]
    assert "add --yes" in user.run(*unasked, *STEPS, status=5).err
    assert "echo a-step-of-ci" in user.in_terminal(*unasked, *STEPS, answers="\n")

    saved = Path(user.json(*command, *STEPS, status=1)["directory"], "recipe.yaml")
    assert "run: |\n        echo a-step-of-ci\n" in saved.read_text()
    replay = "replay", saved, "--source", "clone", "--yes", "--no-sandbox"
    assert "only if you type --from steps" in user.run(*replay, status=5).err
    user.run(*replay, *STEPS, status=1)


def test_the_plan_is_a_script_that_works(user, project):
    command = project(FILES, steps=(SCALED, BUILD, CTEST))
    plan = user.run(*command, *STEPS, "--dry-run").out
    done = subprocess.run(["sh", "-c", plan], cwd=user.home, capture_output=True, text=True)
    assert done.returncode != 0 and "LIMIT < 5" in done.stdout, done.stderr


OTHER = "add_test(NAME other COMMAND sh ${CMAKE_SOURCE_DIR}/other.sh)\n"
RUNNERS = {
    "ctest": (
        {"CMakeLists.txt": SCRIPT + OTHER, "other.sh": "", "t.sh": "grep -q good ${0%/*}/data.txt"},
        (CONFIGURE, CTEST),
        "other",
    ),
    "googletest": (
        UNIT | {"unit_test.cpp": UNIT["unit_test.cpp"] + "TEST(Another, Passes) {}\n"},
        (CONFIGURE, BUILD, "build/unit_test --data src/data.txt"),
        "Another.Passes",
    ),
    "lit": (
        {"lit.cfg.py": LIT_CONFIG, "a.t": "RUN: grep good %S/data.txt", "other.t": "RUN: true"},
        (f"{RUN_LIT} -s src",),
        "other.t",
    ),
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_a_failure_is_narrowed_and_a_pass_is_not(user, project, runner):
    files, steps, other = RUNNERS[runner]
    command = project(files | {"data.txt": "bad"}, {"data.txt": "good"}, steps=steps)
    assert other not in step_logs(user.json(*command, *STEPS, status=1), "test")[0]
    assert other in step_logs(user.json(*command, *FIXED, "--budget", "1"), "test")[-1]


@pytest.mark.parametrize(
    "change, status, words",
    [
        ({"CMakeLists.txt": HEAD + OTHER}, 4, "without naming it"),
        ({"data.txt": "Skipping: no device\ngood"}, 4, "now skips"),
        ({"data.txt": "good", "other.sh": "exit 1"}, 3, "other failed twice"),
        ({"CMakeLists.txt": SCRIPT + "message(FATAL_ERROR broken)"}, 4, "the build broke here"),
        ({"README": "a comment"}, 1, ""),
    ],
)
def test_what_is_no_fix(user, project, change, status, words):
    files, steps, _ = RUNNERS["ctest"]
    script = "cat ${0%/*}/data.txt; grep -q good ${0%/*}/data.txt"
    command = project(files | {"data.txt": "error: bad", "t.sh": script}, change, steps=steps)
    result = user.json(*command, *STEPS, *FIXED, "--budget", "1", status=status)
    assert words in (result["reason"] or "")


def test_a_fix_compiles_only_what_changed(user, project):
    lists = PROGRAM + "add_library(same same.c)\nadd_dependencies(t same)\n"
    files = FILES | {"CMakeLists.txt": lists, "same.c": "int same;"}
    command = project(files, FIX, steps=(SCALED, BUILD, CTEST))
    user.run(*command, *STEPS, status=1)
    ccache = ["ccache", "--dir", user.cache / "ccache.untrusted"]
    subprocess.run([*ccache, "--zero-stats"], check=True, capture_output=True)
    user.run(*command, *STEPS, *FIXED, "--budget", "1")
    counts = subprocess.check_output([*ccache, "--print-stats"], text=True).splitlines()
    assert "cache_miss\t1" in counts


def test_a_failure_with_no_name_is_its_step(user, project):
    steps = ("cc -DSCALE=3 src/t.c -o check && ./check",)
    command = project(FILES, FIX, steps=steps)
    assert user.json(*command, status=1)["rung"] == "steps"
    user.run(*command, *FIXED, "--budget", "1")


def test_a_failure_in_a_step_that_may_fail_is_not_the_jobs(user, project):
    files = {"CMakeLists.txt": SCRIPT + OTHER, "other.sh": "exit 1", "t.sh": "exit 2"}
    steps = CONFIGURE, run(f"{CTEST} -R other", **{"continue-on-error": True}), f"{CTEST} -R ^t"
    command = project(files, steps=steps)
    assert [test["test"] for test in user.json(*command, status=1)["tests"]] == ["t"]
    assert user.json(*command, "--test", "other", status=1)["tests"][0]["test"] == "other"


@pytest.mark.parametrize(
    "check", ["! grep -q bad src/data.txt", "! grep bad src/data.txt || ! echo '::error::Mend it'"]
)
def test_a_step_that_fails_in_no_known_way(user, project, check):
    excused = run("echo slow; exit 3", **{"continue-on-error": True})
    steps = (excused, f"ls src/data.txt >/dev/null || exit 1; {check}")
    command = project({"data.txt": "bad"}, {"data.txt": "good"}, steps=steps)
    assert user.json(*command, status=1)["rung"] == "steps"
    user.run(*command, *FIXED, "--budget", "1")
    (user.home / "clone/data.txt").unlink()
    user.run(*command, "--working-tree", status=3)


def test_the_failed_step_finds_nothing_of_its_last_run(user, project):
    steps = ("mkdir out && cd out\nln -s ../src/data.txt .\ncmake ../src\nctest",)
    files = {"CMakeLists.txt": SCRIPT, "t.sh": "grep -q good data.txt", "data.txt": "bad"}
    command = project(files, {"data.txt": "good"}, steps=steps)
    assert "cirepro shell" not in user.run(*command, *STEPS, status=1).out
    user.run(*command, *STEPS, *FIXED, "--budget", "1")


def test_a_program_of_cis_image_is_found_here_by_its_name(user, home, project):
    tool = user.write("image/bin/grep", '#!/bin/sh\nexec grep "$@"\n')
    tool.chmod(0o755)
    steps = (run("$GREP good src/data.txt", env={"GREP": str(tool)}),)
    command = project({"data.txt": "bad"}, steps=steps)
    tool.unlink()
    assert f"replaced: {tool}" in user.json(*command, status=1)["notes"]


def test_a_checkout_with_history_has_the_clones_tags(user, project):
    steps = (
        {"uses": "actions/checkout@v4", "with": {"fetch-depth": 0, "path": "src"}},
        run("git -C src describe --tags | grep ^ci >version", name="describe"),
        "test -s version || exit 2; grep good src/data.txt",
    )
    as_with_tags = {"describe": "echo ci >version"}
    command = project({"data.txt": "bad"}, steps=steps, stand_ins=as_with_tags)
    user.run(*command, status=1)
    git(user.home / "clone", "checkout", "--quiet", "ci")
    user.write("clone/data.txt", "good")
    user.run(*command, "--working-tree", "--budget", "1")


def test_a_pass_in_an_earlier_configuration_is_not_the_one_that_failed(user, project):
    steps = (
        "for scale in 1 3; do\n"
        "  cmake -S src -B $scale -DCMAKE_C_FLAGS=-DSCALE=$scale; make -C $scale\n"
        "  ctest --test-dir $scale --output-on-failure\ndone",
    )
    command = project(FILES, {"limit.h": "#if SCALE == 1\n#define LIMIT 1\n#endif\n"}, steps=steps)
    assert "--option" not in user.run(*command, *STEPS, status=1).err
    broken = user.json(*command, *STEPS, *FIXED, "--budget", "1", status=4)
    assert "the build broke here first" in broken["reason"]
    user.write("clone/limit.h", FIX["limit.h"])
    user.run(*command, *STEPS, "--working-tree", "--budget", "1")


def test_a_test_that_fails_here_anyway_is_not_blamed_on_a_fix(user, project):
    files, steps, _ = RUNNERS["ctest"]
    check = files["t.sh"] + " || ! echo \"t: t.c:3: main: Assertion \\`good' failed.\""
    files = files | {"data.txt": "bad", "t.sh": check, "other.sh": 'test "$ONLY_IN_CI"'}
    command = project(files, {"data.txt": "good"}, steps=steps, machine={"ONLY_IN_CI": "1"})
    user.run(*command, *STEPS, status=1)
    user.run(*command, *STEPS, *FIXED, "--budget", "1")


CATCH2_FAILURE = """unit is a Catch v2.13.10 host application.
{rule}
Adds, and [carries]
{rule}
unit.cpp:3
{dots}

unit.cpp:4: FAILED:
  REQUIRE( sum == 2 )

test cases: 2 | 1 passed | 1 failed
""".format(rule="-" * 79, dots="." * 79)


def test_a_catch2_case_that_the_step_does_not_name_must_pass_alone(user, project):
    """The real one takes half a minute to compile."""
    passing = 'echo "All tests passed (1 assertion in 1 test case)"'
    files = {"unit.sh": f"cat <<'END'\n{CATCH2_FAILURE}END\nexit 1"}
    known = f"""test "$1" = '' -o "$1" = 'Adds\\, and \\[carries\\]' && {passing}"""
    steps = ("(echo '#!/bin/sh'; cat src/unit.sh) >unit; chmod +x unit", "./unit")
    command = project(files, {"unit.sh": known}, steps=steps, repository="some/project")
    user.run(*command, *STEPS, status=1)
    user.run(*command, *STEPS, *FIXED, "--budget", "1")
    user.write("clone/unit.sh", f'test "$1" && echo No test cases matched || {passing}')
    assert "without naming it" in user.json(*command, *STEPS, "--working-tree", status=4)["reason"]


def test_a_binary_that_fails_at_its_exit_passes_with_its_step(user, project):
    cases = (
        "echo '[==========] Running 1 test from 1 test suite.'; echo '[ RUN      ] A.B'\n"
        "echo '[       OK ] A.B (0 ms)'; echo '[  PASSED  ] 1 test.'\n"
    )
    files = {"unit.in": cases + "echo 'free(): double free detected in tcache 2'; exit 134"}
    steps = ("(echo '#!/bin/sh'; cat src/unit.in) >unit_test; chmod +x unit_test", "./unit_test")
    command = project(files, {"unit.in": cases}, steps=steps)
    assert user.json(*command, *STEPS, status=1)["tests"][0]["test"] == "unit_test"
    user.run(*command, *STEPS, *FIXED, "--budget", "1")


def test_a_directory_with_a_hidden_value_is_the_only_one_that_fits(user, project):
    steps = (run("grep good data.txt", "src/for-${{ inputs.kind }}"),)
    files = {"for-debug/data.txt": "bad"}
    command = project(files, {"for-debug/data.txt": "good"}, steps=steps, inputs={"kind": "debug"})
    assert "depends on inputs.kind" in " ".join(user.json(*command, status=1)["tests"][0]["doubts"])
    user.run(*command, *FIXED, "--budget", "1")


def test_a_dependency_that_only_cis_machine_has_is_a_doubt(user, project):
    sdk = user.write("sdk/scale.h", "#define SCALE 3\n")
    limit = '#if __has_include(<scale.h>)\n#define LIMIT 6\n#else\n#define LIMIT 1\n#endif\n'
    steps = f"{CONFIGURE} -DCMAKE_C_FLAGS=-I{sdk.parent}", BUILD, CTEST
    command = project(FILES | {"limit.h": limit}, steps=steps)
    assert f"{sdk.parent}, which is not here" in user.json(*command, *STEPS, status=4)["reason"]
