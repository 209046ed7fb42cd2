"""However CI's script is written, a failure that it caused is never called not-reproduced."""

import json

import pytest
import yaml

from harness.projects import BUILD, CONFIGURE, CTEST, FAST, PROGRAM, SCRIPT, UNIT, WORKFLOW

NEEDS_MODE = {
    "CMakeLists.txt": SCRIPT,
    "t.sh": 'test -z "$MODE" || { echo FAIL: slow; exit 1; }',
    "settings": "MODE=slow\n",
    "env.sh": "export MODE=slow\n",
    "Makefile": ".PHONY: test\ntest:\n\tMODE=slow ctest --test-dir ../build --output-on-failure\n",
}
NEEDS_FAST = {
    "CMakeLists.txt": PROGRAM,
    "t.c": FAST,
    "fast.c": "#define FAST\n" + FAST,
    "flags.sh": "export CFLAGS=-DFAST\n",
    "fast.patch": "--- a/t.c\n+++ b/t.c\n@@ -1,2 +1,3 @@\n+#define FAST\n"
    " #include <assert.h>\n int main() {\n",
}
FLAG = "-DCMAKE_C_FLAGS=-DFAST"


def check(user, command, doubt):
    """The short replay shows the failure, or has that doubt and leaves it to CI's own steps."""
    assert (user.json(*command, status=1)["rung"] == "steps") == bool(doubt)
    short = [json.loads(path.read_text()) for path in user.results.glob("*/result.json")]
    reasons = [result["reason"] for result in short if result["verdict"] == "inconclusive"]
    assert not doubt or any(doubt in reason for reason in reasons)


@pytest.mark.parametrize(
    "script, doubt",
    [
        (f"declare -x MODE=slow\n{CTEST}", None),
        (f"export MODE=sl\nMODE+=ow\n{CTEST}", None),
        (f"cd . && export MODE=slow && {CTEST}", None),
        (f"[ -d src ] && echo found\nexport MODE=slow\n{CTEST}", None),
        (f"bash -ec 'MODE=slow {CTEST}'", "a script to bash"),
        (f"MODE=slow sh -c '{CTEST}'", "a script to sh"),
        (f'eval "MODE=slow {CTEST}"', "a script to eval"),
        (f"[ -d absent ] || export MODE=slow\n{CTEST}", "MODE is not replayed"),
        (f'slowly() {{ MODE=slow "$@"; }}\nslowly {CTEST}', "through slowly"),
        (f"env $(cat src/settings) {CTEST}", "variables from $(cat src/settings)"),
        (f"export $(cat src/settings)\n{CTEST}", "variables from $(cat src/settings)"),
        (f'eval "$(cat src/env.sh)"\n{CTEST}', "variables from $(cat src/env.sh)"),
        (f". src/env.sh\n{CTEST}", "variables from env.sh"),
        ("make -C src test", "a Makefile that CMake did not write"),
        ("make -Csrc test", "a Makefile that CMake did not write"),
        ("make --directory=src test", "a Makefile that CMake did not write"),
        ("cd src && make test", "a Makefile that CMake did not write"),
    ],
)
def test_a_variable_is_replayed_or_doubted(user, project, script, doubt):
    check(user, project(NEEDS_MODE, steps=(CONFIGURE, script)), doubt)


@pytest.mark.parametrize(
    "script, doubt",
    [
        (f"O=-GNinja\nO+=' {FLAG}'\n{CONFIGURE} $O\n{BUILD}", None),
        (f"bash -c '{CONFIGURE} {FLAG} && {BUILD}'", "has no buildbot/configure.py"),
        (f"O={FLAG}\n[ -d absent ] && O=\n{CONFIGURE} $O\n{BUILD}", "the options in $O"),
        (f"source src/flags.sh\n{CONFIGURE}\n{BUILD}", "variables from flags.sh"),
        (f"CC='gcc -DFAST' {CONFIGURE}\n{BUILD}", "compiler with options"),
        (f"{CONFIGURE} -G'Unix Makefiles'\nmake -C build C_FLAGS=-DFAST", "variable C_FLAGS"),
        (f"sed -i s/ifdef/ifndef/ src/t.c\n{CONFIGURE}\n{BUILD}", "changed t.c"),
        (f"cp src/fast.c src/t.c\n{CONFIGURE}\n{BUILD}", "changed t.c"),
        (f"cat src/fast.c > src/t.c\n{CONFIGURE}\n{BUILD}", "changed t.c"),
        (f"git -C src apply fast.patch\n{CONFIGURE}\n{BUILD}", "applied a patch"),
    ],
)
def test_a_change_of_the_build_is_replayed_or_doubted(user, project, script, doubt):
    check(user, project(NEEDS_FAST, steps=(script, CTEST)), doubt)


NEEDS_FILE = {
    "CMakeLists.txt": SCRIPT,
    "t.sh": 'test ! -e mode -a ! -e "${0%/*}/mode" || { echo FAIL: slow; exit 1; }',
    "slow": "",
    "prepare.sh": "touch build/mode",
}


@pytest.mark.parametrize(
    "steps, doubt",
    [
        ((CONFIGURE, "echo slow > build/mode"), "changed {build}/mode"),
        (("mkdir build && cp src/slow build/mode", CONFIGURE), "changed {build}/mode"),
        ((CONFIGURE, "cmake -E touch src/mode"), "changed {source}/mode"),
        ((CONFIGURE, "touch mode; tar cf a.tar mode; tar -xf a.tar -C build"), "changed {build}"),
        ((CONFIGURE, {"run": "cp ../src/slow mode", "working-directory": "build"}), "copied"),
        ((CONFIGURE, "sh src/prepare.sh"), "ran {source}/prepare.sh"),
    ],
)
def test_a_file_that_ci_put_into_a_tree_is_doubted(user, project, steps, doubt):
    check(user, project(NEEDS_FILE, steps=(*steps, CTEST)), doubt)


@pytest.mark.parametrize(
    "script, doubt",
    [
        (f"ulimit -n 64\n{CTEST}", "ulimit -n 64"),
        (f"taskset 1 {CTEST}", "under taskset"),
        (f"{CTEST} --resource-spec-file /dev/null || {CTEST}", "several ways"),
        (f"{CTEST} --interactive-debug-mode 0", "gave ctest --interactive-debug-mode"),
        (f"git -C src reset --hard HEAD\n{CTEST}", "from another commit"),
        ("echo build | xargs -I. sh -c 'ctest --test-dir .'", "through xargs"),
    ],
)
def test_how_ci_confined_or_started_its_tests_is_doubted(user, project, script, doubt):
    project({"CMakeLists.txt": SCRIPT, "t.sh": "exit 1"}, steps=(CONFIGURE, script))
    assert doubt in " ".join(yaml.safe_load(user.run("recipe", "job.log").out)["doubts"])


@pytest.mark.parametrize("path", [".", "./src", "src/"])
def test_the_checkout_may_be_anywhere_in_the_workspace(user, project, path):
    steps = [
        {"uses": "actions/checkout@v4", "with": {"path": path}},
        {"run": f"cmake -S {path}/sub -B build -DDATA=$GITHUB_WORKSPACE/{path}/data"},
        {"run": CTEST},
    ]
    workflow = {"on": "push", "jobs": {"build": {"runs-on": "linux", "steps": steps}}}
    files = {"sub/CMakeLists.txt": SCRIPT, "sub/t.sh": "exit 1", WORKFLOW: yaml.safe_dump(workflow)}
    project(files)
    configure = yaml.safe_load(user.run("recipe", "job.log").out)["configure"]
    assert (configure["directory"], configure["args"]) == ("sub", ["-DDATA={source}/data"])


READS_VARIABLES = PROGRAM + (
    "if(DEFINED ENV{FLAVOUR})\n  add_compile_definitions(FAST)\nendif()\n"
    "add_custom_target(header ALL sh ${CMAKE_SOURCE_DIR}/header.sh)\n"
    "add_dependencies(t header)\ntarget_include_directories(t PRIVATE ${CMAKE_BINARY_DIR})\n"
)


@pytest.mark.parametrize(
    "steps, doubt",
    [
        (((CONFIGURE, {"FLAVOUR": "fast"}), BUILD), None),
        ((CONFIGURE, (BUILD, {"DEFINITION": "FAST"})), None),
        (((CONFIGURE, {"FLAVOUR": "two words"}), BUILD), "FLAVOUR is not replayed"),
    ],
)
def test_any_variable_of_the_build_is_replayed_or_doubted(user, project, steps, doubt):
    files = {
        "CMakeLists.txt": READS_VARIABLES,
        "header.sh": 'echo "#define ${DEFINITION:-SLOW}" > made.h',
        "t.c": '#include "made.h"\n' + FAST,
    }
    check(user, (*project(files, steps=(*steps, CTEST)), "--profile", "intel-llvm"), doubt)


@pytest.mark.parametrize("name, variables", [("CI", {}), ("LC_ALL", {"LC_ALL": "POSIX"})])
def test_the_variables_that_every_job_may_have_reach_the_test(user, project, name, variables):
    files = NEEDS_MODE | {"t.sh": NEEDS_MODE["t.sh"].replace("MODE", name)}
    check(user, project(files, steps=(CONFIGURE, (CTEST, variables))), None)


def test_a_test_that_ci_ran_twice_is_doubted(user, project):
    files = NEEDS_FILE | {"t.sh": NEEDS_FILE["t.sh"] + "\ntouch mode"}
    check(user, project(files, steps=(CONFIGURE, CTEST, CTEST)), "more than once")


READS_MODE = UNIT | {
    "unit_test.cpp": "#include <gtest/gtest.h>\n#include <unistd.h>\n"
    'TEST(Mode, IsFast) { ASSERT_NE(access("mode", F_OK), 0); }\n'
    'TEST(Mode, Waits) { sleep(20); }\n',
    "other_test.cpp": "#include <fstream>\n#include <gtest/gtest.h>\n"
    'TEST(Other, Writes) { std::ofstream("mode"); }\n',
    "mode": "",
}
IS_FAST = "build/unit_test --gtest_filter=*Fast"


@pytest.mark.parametrize(
    "step, doubt",
    [
        ({"run": f"../{IS_FAST}", "working-directory": "src"}, None),
        ("timeout 1 build/unit_test --gtest_filter=*Waits", None),
        (f"build/other_test\n{IS_FAST}", "other test programs"),
        (f"touch mode\n{IS_FAST}", "changed mode"),
    ],
)
def test_what_surrounds_a_test_binary_is_replayed_or_doubted(user, project, step, doubt):
    check(user, project(READS_MODE, steps=(CONFIGURE, BUILD, step)), doubt)


def test_what_only_prepares_the_machine_leaves_no_doubt(user, project):
    prepare = (
        "mkdir -p venv/bin && touch venv/bin/activate setvars.sh\n"
        "source venv/bin/activate\n. ./setvars.sh\n. /dev/null\n"
        "cp src/t.c copy.c\nsed -i s/a/b/ copy.c\nsed s/a/b/ src/t.c > src/notes.log\n"
        "which ctest\n(cd src && git apply --check fast.patch)\n"
    )
    build = f"{CONFIGURE} -G'Unix Makefiles' {FLAG}\nmake -C build VERBOSE=1"
    project(NEEDS_FAST, steps=(prepare, build, f". ./setvars.sh\n{CTEST}"))
    assert "doubts" not in yaml.safe_load(user.run("recipe", "job.log").out)
