"""A test is started as CI started it, or else a pass does not count."""

import re

import pytest

from harness.projects import BUILD, CONFIGURE, CTEST, FAST, PROGRAM, SCRIPT, SHORT, UNIT


@pytest.mark.parametrize(
    "step",
    [
        "cd src && ../build/unit_test --data data.txt",
        "mkdir build/run && cd build/run && ../unit_test --data $GITHUB_WORKSPACE/src/data.txt",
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
    assert "not replayed (outside.txt)" in user.json(*command, *SHORT, status=4)["reason"]
    assert f"{outside}, which is not here" in user.json(*command, status=4)["reason"]

    user.run("recipe", "job.log", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.pop("doubts"))
    user.run("replay", recipe, *command[2:], status=0)
    for word in (
        str(outside),
        f"{{toolchain}}{outside}",
        f"-o{outside}",
        "..",
        "--gtest_flagfile=x",
    ):
        user.edit(recipe, lambda r: r["failures"][0].update(arguments=["--data", word]))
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
    assert doubt in user.json(*project(files, steps=steps), *SHORT, status=4)["reason"]


def test_a_pass_in_what_may_be_the_wrong_build_tree(user, project):
    steps = (f"{CONFIGURE} -DCMAKE_C_FLAGS=-DFAST", "cmake -S src -B other", BUILD, CTEST)
    command = project({"CMakeLists.txt": PROGRAM, "t.c": FAST}, steps=steps)
    assert "several build trees" in user.json(*command, *SHORT, status=4)["reason"]


def test_a_pasted_binary_is_the_one_that_runs(user, project):
    fails = '#include <gtest/gtest.h>\nTEST(Other, Passes) { ASSERT_FALSE(getenv("MODE")); }\n'
    step = "MODE=1 build/unit_test --gtest_filter=Other.*"
    _, log, *options = project(UNIT | {"unit_test.cpp": fails}, steps=(CONFIGURE, BUILD, step))
    output = re.sub(r"(?m)^\S+Z ", "", log.read_text().rsplit("##[endgroup]\n")[-1])
    options += ["--rev", "ci", "--profile", "cmake"]
    user.run("run", "-", *options, input=f"$ {step}\n{output}", status=1)
    nameless = user.json("run", "-", *options, input=output, status=4)
    assert "several binaries" in nameless["reason"]


def test_a_relative_argument_inside_the_build_and_a_script_around_a_binary(user, project):
    lists = UNIT["CMakeLists.txt"] + "configure_file(data.txt copied.txt)\n"
    lists += "configure_file(start start)\n"
    files = UNIT | {"CMakeLists.txt": lists, "start": '#!/bin/sh\n$(dirname $0)/unit_test "$@"\n'}
    step = "cd src; chmod +x ../build/start; ../build/start --data ../build/copied.txt"
    assert (
        user.json(*project(files, steps=(CONFIGURE, BUILD, step)), status=1)["match"] == "signature"
    )


@pytest.mark.parametrize(
    "step",
    [
        f"rc=0; {CTEST} || rc=1; {CTEST} --rerun-failed",
        f"{CTEST} -N; export MODE=1; {CTEST}",
        f"MODE= {CTEST} -j $(nproc)",
    ],
)
def test_an_ordinary_script_raises_no_doubt(user, project, step):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": "false"}
    user.run(*project(files, {"t.sh": "true"}, (CONFIGURE, step)), "--rev", "changed", status=0)


def test_a_binary_whose_googletest_is_a_shared_library(user, project):
    lists = """project(p CXX)
find_library(GTEST gtest)
add_library(framework SHARED main.cpp)
target_link_libraries(framework PRIVATE -Wl,--whole-archive ${GTEST} -Wl,--no-whole-archive)
add_executable(unit_test unit_test.cpp)
target_link_libraries(unit_test framework)
"""
    files = {
        "CMakeLists.txt": lists,
        "main.cpp": "#include <gtest/gtest.h>\nint main(int count, char **words) {\n"
        "  testing::InitGoogleTest(&count, words);\n  return RUN_ALL_TESTS();\n}\n",
        "unit_test.cpp": "#include <gtest/gtest.h>\nTEST(Unit, Fails) { FAIL(); }\n",
    }
    result = user.json(*project(files, steps=(CONFIGURE, BUILD, "build/unit_test")), status=1)
    assert result["tests"][0]["test"] == "Unit.Fails"
