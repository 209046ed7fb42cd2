"""CI's configure options and flags are replayed however they were given, or no pass counts."""

import pytest

from harness.projects import BUILD, CONFIGURE, CTEST, FAST, HEAD, PROGRAM, SHORT
from harness.user import differences, step_logs

CONFIGURE_PY = """import argparse, subprocess, sys
parser = argparse.ArgumentParser()
for name in ("-s", "-o", "--hip-platform"):
    parser.add_argument(name)
parser.add_argument("--cmake-opt", action="append")
for library in LIBRARIES:
    parser.add_argument(f"--use-{library}", action="store_true")
args, passed_on = PARSE
sys.exit(subprocess.call(["cmake", "-GNinja", "-S", args.s, "-B", args.o, *passed_on,
                          f"-DFAST={args.use_fast_math}"]))
"""


def test_an_option_with_a_type_is_the_same_option(user, project):
    lists = HEAD + "add_test(NAME t CONFIGURATIONS Debug COMMAND false)\n"
    steps = (f"{CONFIGURE} -DCMAKE_BUILD_TYPE:STRING=Debug", "ctest --test-dir build -C Debug")
    command = project({"CMakeLists.txt": lists}, steps=steps)
    same = user.json(*command, "--option=-DCMAKE_BUILD_TYPE=Debug", status=1)
    assert "options" not in differences(same)
    without = user.json(*command, "--without=-DCMAKE_BUILD_TYPE=Debug", status=None)
    assert differences(without)["options"]["local"] == "left out"


def test_werror_stays_on_for_a_failed_target_whatever_its_message(user, project):
    files = {
        "CMakeLists.txt": HEAD + "add_library(t t.c)\n",
        "t.c": f'#warning "{"long " * 150}"\nint t;\n',
    }
    steps = (f"CC=gcc {CONFIGURE} -GNinja -DCMAKE_COMPILE_WARNING_AS_ERROR:BOOL=ON", BUILD)
    result = user.json(*project(files, steps=steps), "--compiler", "clang", status=None)
    assert result["verdict"] in ("reproduced", "different-failure")
    assert "-Werror" not in differences(result)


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
    "configure",
    [f"CFLAGS=-DFAST {CONFIGURE}", f"{CONFIGURE} --log-level DEBUG -D CMAKE_C_FLAGS=-DFAST"],
)
def test_flags_however_they_were_given(user, project, configure):
    user.run(
        *project({"CMakeLists.txt": PROGRAM, "t.c": FAST}, steps=(configure, BUILD, CTEST)),
        status=1,
    )


def test_a_variable_that_cmake_reads(user, project):
    lists = PROGRAM + "if(DEFINED ENV{UR_FAST})\n  add_compile_definitions(FAST)\nendif()\n"
    steps = ((CONFIGURE, {"UR_FAST": "1"}), BUILD, CTEST)
    user.run(*project({"CMakeLists.txt": lists, "t.c": FAST}, steps=steps), status=1)


@pytest.mark.parametrize("options", ["-C src/ci.cmake", "$(echo -DCMAKE_C_FLAGS=-DFAST)"])
def test_a_pass_without_some_of_cis_options(user, project, options):
    settings = 'set(CMAKE_C_FLAGS -DFAST CACHE STRING "")'
    files = {"CMakeLists.txt": PROGRAM, "t.c": FAST, "ci.cmake": settings}
    command = project(files, steps=(f"{CONFIGURE} {options}", BUILD, CTEST))
    assert options[:2] in user.json(*command, *SHORT, status=4)["reason"]


def test_a_build_that_passes_without_cis_settings(user, project):
    files = {
        "CMakeLists.txt": PROGRAM,
        "t.c": "#ifdef FAST\n#error fast\n#endif\nint main() {}\n",
        "ci.cmake": 'set(CMAKE_C_FLAGS -DFAST CACHE STRING "")',
    }
    command = project(files, steps=(f"{CONFIGURE} -GNinja -C src/ci.cmake", BUILD))
    user.run(*command, *SHORT, status=4)
    user.run(*command, status=1)


def test_a_variable_for_cmake_reaches_no_shell(user, project):
    lists = PROGRAM + 'set(CMAKE_C_FLAGS "-DFAST $ENV{EXTRA}")\n'
    command = project({"CMakeLists.txt": lists, "t.c": FAST})
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    planted = {"EXTRA": "--version; touch made; cc", "ASM": "planted"}
    user.edit(user.home / "recipe.yaml", lambda r: r["configure"].update(environment=planted))
    result = user.json("replay", "recipe.yaml", *command[2:], status=1)
    assert set(differences(result)["dropped"]["ci"].split()) == set(planted)
    assert not list(user.cache.rglob("made"))


def test_a_pass_of_a_source_build_with_unknown_options_proves_nothing(user, world):
    command = ("run", world.e2e("range.cpp"), "--rev", "fixed", "--yes")
    assert "how CI configured" in user.json(*command, status=4)["reason"]
    user.run(*command, "--build-log", world.build() / "job.log", status=0)


@pytest.mark.parametrize("parse", ["parser.parse_args(), []", "parser.parse_known_args()"])
def test_only_the_configure_script_says_which_options_it_takes(user, project, parse):
    def script(*libraries):
        return CONFIGURE_PY.replace("LIBRARIES", repr(libraries)).replace("PARSE", parse)

    files = {
        "buildbot/configure.py": script("fast-math", "zstd", "lld"),
        "CMakeLists.txt": HEAD + "add_test(NAME t COMMAND test ${FAST} = False)\n",
    }
    configure = "python3 src/buildbot/configure.py -s src -o build --use-fast --use-zstd --use-lld"
    command = project(files, {"buildbot/configure.py": script("fast-math")}, (configure, CTEST))
    assert "options" not in differences(user.json(*command, status=1))
    for configures in (True, False):
        result = user.json(*command, "--rev", "changed", status=1)
        assert differences(result)["options"]["ci"] == "--use-zstd --use-lld"
        assert bool(step_logs(result, "configure")) == configures
