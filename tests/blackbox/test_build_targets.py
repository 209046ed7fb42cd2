"""A source build makes the targets that the test needs, as CI's did."""

import pytest

from blackbox.small_jobs import WITH_ADAPTER, log_of, recipe_of
from harness.projects import BUILD, CONFIGURE, CTEST, FAST, UNIT
from harness.user import step_logs

FIXED_ADAPTER = {"adapter.c": "int answer = 42;\n"}


def test_a_program_outside_all_in_the_only_directory_with_tests(user, project):
    files = {
        "CMakeLists.txt": "project(p C)\nadd_subdirectory(sub)\n",
        "sub/CMakeLists.txt": "enable_testing()\nadd_executable(t EXCLUDE_FROM_ALL t.c)\n"
        "add_test(NAME t COMMAND t)\n",
        "sub/t.c": "#define FAST\n" + FAST,
    }
    steps = (CONFIGURE, f"{BUILD} --target t", "ctest --test-dir build/sub --output-on-failure")
    user.run(*project(files, steps=steps), status=1)


@pytest.mark.parametrize(
    "build, targets",
    [
        ("cmake --build build -j $(nproc) --target a b", ["a", "b"]),
        ("cmake --build build --config Debug -t a -- -k 0", ["a"]),
        ("cd build\nninja -j 4 -k 0 a\nmake -j b CC=gcc", ["a", "b"]),
        ("cmake --build build --parallel", ["all"]),
        ("ninja -C build a $MORE", ["all", "a"]),
        ("ninja -C build clean\nninja -C build -t targets\nninja -C build install-a", ["a"]),
        ("make -C docs html\nmake -C build install", ["all"]),
    ],
)
def test_the_targets_that_ci_named_are_read(user, build, targets):
    user.write("job.log", log_of("cmake -S . -B build", build, CTEST, "ninja -C build later"))
    assert recipe_of(user)["targets"] == targets


def test_a_library_that_is_loaded_at_run_time_is_neither_missing_nor_stale(user, project):
    steps = (CONFIGURE, f"{BUILD} --target adapter t", CTEST)
    command = project(WITH_ADAPTER, FIXED_ADAPTER, steps)
    user.run(*command, status=1)
    user.run(*command, "--rev", "changed", status=0)
    user.run(*command, status=1)

    # A job that builds no adapter must not find the one that was left here.
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.update(targets=["t"]))
    user.run("replay", recipe, *command[2:], status=0)


def test_a_check_target_gives_only_what_it_depends_on(user, project):
    check = "add_custom_target(check COMMAND ctest --output-on-failure DEPENDS adapter t)\n"
    files = WITH_ADAPTER | {"CMakeLists.txt": WITH_ADAPTER["CMakeLists.txt"] + check}
    result = user.json(*project(files, steps=(CONFIGURE, "make -C build check")), status=1)
    assert result["match"] == "signature"


def test_a_googletest_binary_gets_the_libraries_when_cis_targets_are_unknown(user, project):
    files = UNIT | {
        "CMakeLists.txt": UNIT["CMakeLists.txt"] + "add_library(adapter MODULE adapter.cpp)\n",
        "adapter.cpp": "",
    }
    command = project(files, steps=(CONFIGURE, BUILD, "build/unit_test --data $PWD/src/data.txt"))
    user.run("recipe", "job.log", "--profile", "cmake", "-o", "recipe.yaml")
    recipe = user.edit(user.home / "recipe.yaml", lambda r: r.pop("targets"))
    (built,) = step_logs(user.json("replay", recipe, *command[2:], status=1), "build")
    assert "libadapter.so" in built and "other_test" not in built
