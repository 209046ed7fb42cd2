"""Small projects where a wrong verdict is easy: like faults, and passes that prove nothing."""

import pytest

from harness.actions import Job
from harness.history import LIT, git

HEAD = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\n"
SCRIPT = HEAD + "add_test(NAME t COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh)\n"
PROGRAM = HEAD + "add_executable(t t.c)\nadd_test(NAME t COMMAND t)\n"
FAST = "#include <assert.h>\nint main() {\n#ifdef FAST\nassert(0);\n#endif\n}\n"
CONFIGURE, BUILD = "cmake -S src -B build", "cmake --build build"
CTEST = "ctest --test-dir build --output-on-failure"
LIT_CONFIG = """import lit.formats
config.name, config.suffixes, config.test_format = "S", [".t"], lit.formats.ShTest(False)
config.test_exec_root = config.test_source_root = __file__[:-len("/lit.cfg.py")]
config.available_features = {"level_zero"} if "CI" in lit_config.params else set()
"""
RUN_LIT = f"python3 {LIT}/lit.py -v"


@pytest.fixture
def project(user, home):
    """Runs CI on the files, commits the changes as `changed`, and returns a command."""

    def make(files, changes=(), steps=(CONFIGURE, BUILD, CTEST)):
        git(home, "init", "--quiet", "clone")
        for tag, content in (("ci", files), ("changed", dict(changes))):
            for name, text in content.items():
                path = user.write(f"clone/{name}", text or "")
                if text is None:
                    path.unlink()
            git(home / "clone", "add", "--all")
            git(home / "clone", "commit", "--quiet", "--allow-empty", "--message", tag)
            git(home / "clone", "tag", tag)
        job = Job("build", home / "ci", git(home / "clone", "rev-parse", "ci"), "ci.yml", {})
        job.checkout(home / "clone", "src")
        assert not all(map(job.run, steps))
        return "run", user.write("job.log", job.log()), "--source", "clone", "--yes"

    return make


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
    test = "# RUN: sh %S/t.sh 2>&1 | /usr/lib/llvm-19/bin/FileCheck %s\n# CHECK: a=0\n"
    command = project(
        {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": test, "t.sh": "echo a=1"},
        {"t.sh": "echo error: cannot load plugin; exit 1"},
        (CONFIGURE, f"{RUN_LIT} src"),
    )
    assert user.json(*command, status=1)["match"] == "signature"
    assert user.json(*command, "--rev", "changed", status=1)["match"] == "status"


@pytest.mark.parametrize(
    "step", ["cmake -E env MODE=1 {}", "timeout 60 env MODE=1 {}", "export MODE=1; {}; unset MODE"]
)
def test_a_variable_however_it_was_set(user, project, step):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -z "$MODE"'}
    user.run(*project(files, steps=(CONFIGURE, step.format(CTEST))), status=1)


@pytest.mark.parametrize(
    "steps",
    [
        (CONFIGURE, "cmake -DCMAKE_C_FLAGS=-DFAST build", BUILD, CTEST),
        (
            f"{CONFIGURE} -G 'Ninja Multi-Config' -DCMAKE_C_FLAGS_RELEASE=-DFAST",
            f"{BUILD} --config Release",
            f"{CTEST} -C Release",
        ),
    ],
)
def test_settings_that_came_after_the_configure_line(user, project, steps):
    user.run(*project({"CMakeLists.txt": PROGRAM, "t.c": FAST}, steps=steps), status=1)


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


UNIT = {
    "CMakeLists.txt": """project(p CXX)
foreach(name unit_test other_test)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} gtest gtest_main)
endforeach()
""",
    "unit_test.cpp": """#include <fstream>
#include <gtest/gtest.h>
TEST(Data, IsGood) {
  auto arguments = testing::internal::GetArgvs();
  std::string word = "good";
  for (size_t i = 1; i < arguments.size(); i++)
    if (arguments[i - 1] == "--data")
      ASSERT_TRUE(std::ifstream(arguments[i]) >> word);
  ASSERT_EQ(word, "good");
}
""",
    "other_test.cpp": "#include <gtest/gtest.h>\nTEST(Other, Passes) {}\n",
    "data.txt": "bad",
}


@pytest.mark.parametrize(
    "step",
    [
        "cd src && ../build/unit_test --data data.txt",
        "build/unit_test --gtest_shuffle --data $GITHUB_WORKSPACE/src/data.txt",
    ],
)
def test_a_binary_gets_its_arguments_and_directory(user, project, step):
    command = project(UNIT, {"data.txt": "good"}, (CONFIGURE, BUILD, step))
    assert user.json(*command, status=1)["match"] == "signature"
    user.run(*command, "--rev", "changed", status=0)
    assert "does not know --data" in user.json(*command[:-1], status=5)["error"]["message"]


def test_an_argument_from_outside_the_build_is_never_passed(user, project):
    outside = user.write("outside.txt", "bad")
    command = project(UNIT, steps=(CONFIGURE, BUILD, f"build/unit_test --data {outside}"))
    assert "not replayed (outside.txt)" in user.json(*command, status=4)["reason"]

    user.run("recipe", "job.log", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.pop("doubts"))
    user.run("replay", recipe, *command[2:], status=0)
    user.edit(recipe, lambda r: r["failures"][0].update(arguments=["--data", str(outside)]))
    user.run("replay", recipe, *command[2:], status=4)


def test_the_first_of_two_binaries_in_a_step(user, project):
    files = UNIT | {"unit_test.cpp": "#include <gtest/gtest.h>\nTEST(Unit, Fails) { FAIL(); }\n"}
    command = project(files, steps=(CONFIGURE, BUILD, "build/unit_test\nbuild/other_test"))
    user.run(*command, status=1)


@pytest.mark.parametrize(
    "steps, doubt",
    [
        ((CONFIGURE, f"MODE=1 {CTEST}\n{CTEST}"), "several ways"),
        ((CONFIGURE, f"export MODE=1\n{CTEST}\nexport MODE=\n{CTEST}"), "several ways"),
        ((CONFIGURE, f"for m in 1 2; do MODE=$m {CTEST}; done"), "value in MODE="),
        (("cd src && cmake --preset p", "cd src && ctest --preset p"), "preset"),
    ],
)
def test_a_pass_of_what_may_be_another_command(user, project, steps, doubt):
    presets = """{"version": 3, "configurePresets": [{"name": "p", "binaryDir": "out"}],
        "testPresets": [{"name": "p", "configurePreset": "p", "environment": {"MODE": "1"}}]}"""
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -z "$MODE"', "CMakePresets.json": presets}
    assert doubt in user.json(*project(files, steps=steps), status=4)["reason"]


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


def test_what_another_commit_generated_is_gone(user, project):
    generates = SCRIPT + "file(WRITE ${CMAKE_BINARY_DIR}/in.txt x)\n"
    command = project(
        {"CMakeLists.txt": SCRIPT, "t.sh": "cat in.txt"}, {"CMakeLists.txt": generates}
    )
    user.run(*command, "--rev", "changed", status=0)
    user.run(*command, status=1)


COPIES_DATA = (
    SCRIPT
    + """add_executable(t t.c)
add_custom_command(TARGET t POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_SOURCE_DIR}/data ${CMAKE_BINARY_DIR}/data)
file(WRITE ${CMAKE_BINARY_DIR}/configured bad)
"""
)
WITH_DATA = {"CMakeLists.txt": COPIES_DATA, "t.c": FAST, "data/a": "bad", "data/b": "good"}


@pytest.mark.parametrize(
    "script",
    [
        "test -f seen || { touch seen; exit 1; }",
        "! mkdir seen",
        "! mkdir $(dirname $0)/seen",
        "grep good data/a || { echo good >data/a; exit 1; }",
        "grep good configured || { echo good >configured; exit 1; }",
        "! rm data/a",
    ],
)
def test_what_an_earlier_test_did_is_undone(user, project, script):
    command = project(WITH_DATA | {"t.sh": script})
    user.run(*command, status=1)
    user.run(*command, status=1)


@pytest.mark.parametrize("fixed", ["good", None])
def test_data_that_a_build_step_copies_is_the_commits_own(user, project, fixed):
    command = project(WITH_DATA | {"t.sh": "! grep -r bad data"}, {"data/a": fixed})
    for _ in range(2):
        user.run(*command, status=1)
        user.run(*command, "--rev", "changed", status=0)


@pytest.mark.parametrize(
    "configure",
    [f"CFLAGS=-DFAST {CONFIGURE}", f"{CONFIGURE} --log-level DEBUG -D CMAKE_C_FLAGS=-DFAST"],
)
def test_flags_however_they_were_given(user, project, configure):
    user.run(
        *project({"CMakeLists.txt": PROGRAM, "t.c": FAST}, steps=(configure, BUILD, CTEST)),
        status=1,
    )


def test_variables_before_a_wrapped_command(user, project):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test "$UR_MODE" != fast'}
    user.run(*project(files, steps=(CONFIGURE, f"env UR_MODE=fast timeout 100 {CTEST}")), status=1)


def test_a_pass_in_what_may_be_the_wrong_build_tree(user, project):
    steps = (f"{CONFIGURE} -DCMAKE_C_FLAGS=-DFAST", "cmake -S src -B other", BUILD, CTEST)
    assert ("several " "build trees") in user.json(
        *project({"CMakeLists.txt": PROGRAM, "t.c": FAST}, steps=steps), status=4
    )["reason"]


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


def test_variables_reach_a_lit_suite_that_has_no_parameter_for_them(user, project):
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": "RUN: printenv UR_NEEDED\n"}
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src"))
    user.run(*command, status=1)
    user.run(*command, "--env", "UR_NEEDED=1", status=0)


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


def test_a_toolchain_that_only_compiles_kernels_shadows_nothing(user, world, project):
    files = {
        "CMakeLists.txt": SCRIPT + "file(WRITE ${CMAKE_BINARY_DIR}/given ${UR_DPCXX})\n",
        "t.sh": (
            'echo "FAIL: with $(basename $(cat given)) and '
            '[$LD_LIBRARY_PATH]" | sed s,/[^:]*build/lib,,; exit 1'
        ),
    }
    command = project(files, steps=(f"{CONFIGURE} -DUR_DPCXX=./dpcpp/bin/clang++", CTEST))
    assert "--toolchain" in user.json(*command, status=4)["reason"]
    user.run(*command, "--toolchain", world.build() / "toolchain", status=1)
