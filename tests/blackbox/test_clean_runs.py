"""No run of a test sees what an earlier one wrote, whatever the reason for either."""

import pytest

from harness.projects import CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT, SCRIPT

NESTED = {
    "CMakeLists.txt": HEAD + "add_subdirectory(sub)\n",
    "sub/CMakeLists.txt": "configure_file(data data COPYONLY)\n"
    "add_test(NAME t COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh)\n",
    "sub/data": "fresh\n",
}
TEST = {"t.sh": '. "${0%/*}/code.sh"\n'}
ONCE = "echo x >> {0}; test $(wc -l < {0}) = 1"


@pytest.mark.parametrize(
    "is_clean, soil",
    [
        ("test ! -e ../left", "touch ../left"),
        ("grep -qx fresh data", "echo used > data"),
        ("test -e data", "rm data"),
        ('test ! -e "${TMPDIR:-.}/left"', 'touch "${TMPDIR:-.}/left"'),
    ],
)
def test_each_repeat_finds_the_files_that_the_first_found(user, project, is_clean, soil):
    script = f"{is_clean} || exit 0\n{soil}\necho 'FAIL: cold start'; exit 1\n"
    result = user.json(*project(NESTED | {"t.sh": script}), "--repeat", "3", status=1)
    assert result["reproductions"] == 3


@pytest.mark.parametrize("runner", ["ctest", "lit"])
def test_a_control_and_a_confirming_run_start_clean(user, project, runner):
    """The message has a word that changes, which only a second run like the first can show."""
    scripts = {
        "control": "test ! -e lock",
        "victim": "mkdir lock 2>/dev/null || { echo 'error: locked'; exit 1; }\n"
        "echo \"error: cannot map the buffer $(tr -dc a-z </dev/urandom | head -c8)\"; exit 1",
    }
    files = {f"suite/{name}.sh": text for name, text in scripts.items()}
    files |= {f"suite/{name}.t": f"RUN: sh %S/{name}.sh\n" for name in scripts}
    files |= {"suite/lit.cfg.py": LIT_CONFIG, "CMakeLists.txt": HEAD}
    for name in scripts:
        test = f"add_test(NAME {name} COMMAND sh ${{CMAKE_SOURCE_DIR}}/suite/{name}.sh)\n"
        files["CMakeLists.txt"] += test
    tests = {"ctest": CTEST, "lit": f"{RUN_LIT} -j1 src/suite"}
    job = project(files, steps=(CONFIGURE, tests[runner]))
    assert user.json(*job, "--rung", "test", status=1)["match"] == "signature"


@pytest.mark.parametrize("name", ["%t.log", "here.log"])
def test_lits_repeats_do_not_see_each_others_files(user, project, name):
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": "RUN: false\n"}
    mended = {"a.t": f"RUN: false || sh -c '{ONCE.format(name)}'\n"}
    command = project(files, mended, (CONFIGURE, f"{RUN_LIT} src"))
    assert user.json(*command, "--rev", "changed", "--repeat", "3", status=0)["runs"] == 3


def test_ctests_repeats_do_not_see_each_others_files(user, project):
    files = TEST | {"CMakeLists.txt": SCRIPT, "code.sh": "exit 1"}
    command = project(files, {"code.sh": ONCE.format("log")})
    assert user.json(*command, "--rev", "changed", "--repeat", "3", status=0)["runs"] == 3
