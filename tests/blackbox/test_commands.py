"""The ways in which CI configures and starts tests. Each is replayed, or no pass counts."""

import re

import pytest

from harness.github import tarball
from harness.projects import (
    BUILD,
    CONFIGURE,
    CTEST,
    FAST,
    HEAD,
    LIT_CONFIG,
    PROGRAM,
    RUN_LIT,
    SCRIPT,
    UNIT,
)
from harness.user import differences

ONLY_IN_CI = "RUN: true\nRUN: %if level_zero %{ false %}\n"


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
    assert "not replayed (outside.txt)" in user.json(*command, status=4)["reason"]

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
    assert doubt in user.json(*project(files, steps=steps), status=4)["reason"]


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


def test_variables_reach_a_lit_suite_that_has_no_parameter_for_them(user, project):
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": "RUN: printenv UR_NEEDED\n"}
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src"))
    user.run(*command, status=1)
    user.run(*command, "--env", "UR_NEEDED=1", status=0)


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


@pytest.mark.parametrize(
    "step",
    [
        f"MODE=1 nice -n 5 timeout -k 5 60 {CTEST}",
        "make -C build test MODE=1",
        ("sh src/ci.sh", {"UR_MODE": "1"}),
    ],
)
def test_a_variable_reaches_tests_that_something_else_started(user, project, step):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -z "$MODE$UR_MODE"', "ci.sh": CTEST}
    command = project(files, {"t.sh": 'test "$MODE$UR_MODE" = 1'}, (CONFIGURE, step))
    doubts = user.json(*command, status=1)["tests"][0]["doubts"]
    assert bool(doubts) != isinstance(step, str)
    user.run(*command, "--rev", "changed", status=0)


def test_a_pasted_binary_is_the_one_that_runs(user, project):
    fails = '#include <gtest/gtest.h>\nTEST(Other, Passes) { ASSERT_FALSE(getenv("MODE")); }\n'
    step = "MODE=1 build/unit_test --gtest_filter=Other.*"
    _, log, *options = project(UNIT | {"unit_test.cpp": fails}, steps=(CONFIGURE, BUILD, step))
    output = re.sub(r"(?m)^\S+Z ", "", log.read_text().rsplit("##[endgroup]\n")[-1])
    options += ["--rev", "ci", "--profile", "cmake"]
    user.run("run", "-", *options, input=f"$ {step}\n{output}", status=1)
    nameless = user.json("run", "-", *options, input=output, status=4)
    assert "several binaries" in nameless["reason"]


def test_a_variable_that_cmake_reads(user, project):
    lists = PROGRAM + "if(DEFINED ENV{UR_FAST})\n  add_compile_definitions(FAST)\nendif()\n"
    steps = ((CONFIGURE, {"UR_FAST": "1"}), BUILD, CTEST)
    user.run(*project({"CMakeLists.txt": lists, "t.c": FAST}, steps=steps), status=1)


@pytest.mark.parametrize("options", ["-C src/ci.cmake", "$(echo -DCMAKE_C_FLAGS=-DFAST)"])
def test_a_pass_without_some_of_cis_options(user, project, options):
    settings = 'set(CMAKE_C_FLAGS -DFAST CACHE STRING "")'
    files = {"CMakeLists.txt": PROGRAM, "t.c": FAST, "ci.cmake": settings}
    command = project(files, steps=(f"{CONFIGURE} {options}", BUILD, CTEST))
    assert "`doubts`" in user.json(*command, status=4)["reason"]


def test_a_program_outside_all_in_the_only_directory_with_tests(user, project):
    files = {
        "CMakeLists.txt": "project(p C)\nadd_subdirectory(sub)\n",
        "sub/CMakeLists.txt": "enable_testing()\nadd_executable(t EXCLUDE_FROM_ALL t.c)\n"
        "add_test(NAME t COMMAND t)\n",
        "sub/t.c": "#define FAST\n" + FAST,
    }
    steps = (CONFIGURE, f"{BUILD} --target t", "ctest --test-dir build/sub --output-on-failure")
    user.run(*project(files, steps=steps), status=1)


def test_the_parameters_of_a_check_target(user, project):
    target = f"add_custom_target(check-ci {RUN_LIT} --param CI=1 ${{CMAKE_SOURCE_DIR}})\n"
    files = {"CMakeLists.txt": HEAD + target, "lit.cfg.py": LIT_CONFIG, "a.t": ONLY_IN_CI}
    user.run(*project(files, steps=(CONFIGURE, f"{BUILD} --target check-ci")), status=1)


def test_a_failure_of_a_later_step_with_other_parameters(user, project):
    files = {
        "CMakeLists.txt": HEAD,
        "lit.cfg.py": LIT_CONFIG,
        "a.t": "RUN: false\n",
        "b.t": ONLY_IN_CI,
    }
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src", f"{RUN_LIT} --param CI=1 src"))
    tests = user.json(*command, status=1)["tests"]
    assert [test["verdict"] for test in tests] == ["reproduced", "inconclusive"]
    user.run(*command, "--test", "b.t", status=1)


def test_binaries_of_an_earlier_release_cannot_be_cleared(user, project):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": "false"}
    command = project(files, {"t.sh": "true"}, inputs={"binaries_artifact": "in-container"})
    assert "earlier release" in user.json(*command, "--rev", "changed", status=4)["reason"]


def test_the_nightly_that_ci_downloaded_is_no_substitute(user, world, project):
    for date in ("2025-01-05", "2025-03-11"):
        user.github.add_nightly(date, world.sha("fixed"), tarball(world.build() / "toolchain"))
    download = "false && wget /releases/download/nightly-2025-01-05/sycl_linux.tar.gz; true"
    steps = (download, f"{CONFIGURE} -DUR_DPCXX=./dpcpp/bin/clang++", CTEST)
    result = user.json(*project({"CMakeLists.txt": SCRIPT, "t.sh": "false"}, steps=steps), status=1)
    (toolchain,) = (row for row in result["setup"] if row["factor"] == "toolchain")
    assert toolchain["local"] == "nightly-2025-01-05" and "toolchain" not in differences(result)


def test_like_gpus_all_stay_visible(user, world, project):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -n "$ZE_AFFINITY_MASK"'}
    command = *project(files), "--device", "level_zero:gpu"
    user.run(*command, env=world.level_zero("9A49", "9A49"), status=1)
    user.run(*command, env=world.level_zero("9A49", "4680"), status=0)


def test_a_build_target_whose_sdk_is_missing_is_left_out(user, project):
    config = LIT_CONFIG + 'config.environment["TARGETS"] = lit_config.params["sycl_build_targets"]'
    files = {
        "CMakeLists.txt": HEAD,
        "lit.cfg.py": config,
        "a.t": "RUN: printenv TARGETS | grep amd\nRUN: false\n",
    }
    step = f"{RUN_LIT} --param test-mode=build-only --param 'sycl_build_targets=spir;amd' src"
    command = project(files, {"a.t": "RUN: true\n"}, (CONFIGURE, step))
    result = user.json(*command, status=3)
    assert differences(result)["lit.sycl_build_targets"]["local"] == "spir"
    assert "SDK" in user.json(*command, "--rev", "changed", status=4)["reason"]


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


def test_a_build_that_passes_without_cis_settings(user, project):
    files = {
        "CMakeLists.txt": PROGRAM,
        "t.c": "#ifdef FAST\n#error fast\n#endif\nint main() {}\n",
        "ci.cmake": 'set(CMAKE_C_FLAGS -DFAST CACHE STRING "")',
    }
    user.run(*project(files, steps=(f"{CONFIGURE} -GNinja -C src/ci.cmake", BUILD)), status=4)


def test_a_variable_for_cmake_reaches_no_shell(user, project):
    lists = PROGRAM + 'set(CMAKE_C_FLAGS "-DFAST $ENV{EXTRA}")\n'
    command = project({"CMakeLists.txt": lists, "t.c": FAST})
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    planted = {"EXTRA": "--version; touch made; cc", "ASM": "planted"}
    user.edit(user.home / "recipe.yaml", lambda r: r["configure"].update(environment=planted))
    result = user.json("replay", "recipe.yaml", *command[2:], status=1)
    assert set(differences(result)["dropped"]["ci"].split()) == set(planted)
    assert not list(user.cache.rglob("made"))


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
