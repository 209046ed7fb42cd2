"""A replay builds what CI built and runs it as CI ran it, or else it says that it could not."""

import pytest
import yaml

from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT, SCRIPT, UNIT
from harness.user import differences, step_logs

LOADS = """#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>
int main(void) {
  void *adapter = dlopen(getenv("ADAPTER") ?: "./libadapter.so", RTLD_NOW);
  if (adapter)
    assert(*(int *)dlsym(adapter, "answer") == 42);
}
"""
WITH_ADAPTER = {
    "CMakeLists.txt": HEAD
    + """add_library(adapter MODULE adapter.c)
add_executable(t t.c)
add_executable(broken broken.c)
add_test(NAME t COMMAND t)
""",
    "t.c": LOADS,
    "adapter.c": "int answer = 41;\n",
    "broken.c": "#error CI never builds this\n",
}
FIXED_ADAPTER = {"adapter.c": "int answer = 42;\n"}


def recipe_of(user, log="job.log"):
    return yaml.safe_load(user.run("recipe", log).out)


def log_of(*scripts):
    """A job whose steps printed nothing but a failure of ctest."""
    steps = "".join(
        f"##[group]Run step\n{script}\nshell: bash -e {{0}}\n##[endgroup]\n" for script in scripts
    )
    return (
        "Working directory is '/ci/src'\n[command]/usr/bin/git log -1 --format=%H\n"
        f"{'1' * 40}\n{steps}1/1 Test #1: t ....***Failed    0.01 sec\n"
    )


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


def test_paths_inside_cis_trees_lead_into_ours(user, project):
    lists = WITH_ADAPTER["CMakeLists.txt"] + (
        "include(${SETTINGS_SCRIPT})\nset_target_properties(adapter PROPERTIES PREFIX other)\n"
    )
    files = WITH_ADAPTER | {
        "CMakeLists.txt": lists,
        "settings.cmake": "",
        "include/answer.h": "#define ANSWER 41\n",
        "adapter.c": "#include <answer.h>\nint answer = ANSWER;\n",
    }
    steps = (
        "mkdir src/downloaded build && cd build\ncmake ../src -DCMAKE_C_FLAGS=-I$PWD/../src/include"
        " -DSETTINGS_SCRIPT=$PWD/../src/settings.cmake -DSDK_DIR=../src/downloaded -DX_DIR=/opt/x",
        f"{BUILD} --target adapter t",
        "cd build\nADAPTER=$PWD/otheradapter.so ctest --output-on-failure",
    )
    command = project(files, steps=steps)
    result = user.json(*command, status=1)
    assert differences(result)["dropped"]["ci"] == "-DX_DIR"
    assert differences(result)["options"]["ci"] == "-DSDK_DIR={source}/downloaded"
    user.run(*command, "--env", "ADAPTER={source}/otheradapter.so", status=0)
    user.run(*command, "--env", "ADAPTER={build}/./otheradapter.so", status=1)


def test_a_search_path_goes_before_this_machines(user, project):
    lists = SCRIPT + "file(COPY tool DESTINATION tools FILE_PERMISSIONS OWNER_READ OWNER_EXECUTE)\n"
    files = {"CMakeLists.txt": lists, "tool": "echo FAIL: tool | cat; exit 1", "t.sh": "tool"}
    steps = (CONFIGURE, f"export PATH=$PWD/build/tools:/opt/bin:$PATH\n{CTEST}")
    assert user.json(*project(files, steps=steps), status=1)["match"] == "signature"
    assert recipe_of(user)["environment"] == {"PATH": "{build}/tools"}


def test_an_object_whose_name_holds_cis_path(user, project):
    files = {
        "sub/CMakeLists.txt": "project(p C)\nadd_library(l ../a/x.c ../b/x.c)\n",
        "a/x.c": "int a;\n",
        "b/x.c": "int b = absent;\n",
    }
    steps = ("cmake -GNinja -S src/sub -B build", BUILD)
    command = project(files, {"b/x.c": "int b;\n"}, steps)
    assert "/src/b/x.c.o" in user.json(*command, status=1)["tests"][0]["test"]
    user.run(*command, "--rev", "changed", status=0)


@pytest.mark.parametrize("generator", ["Ninja", "'Unix Makefiles'"])
def test_lits_parameters_inside_the_check_target_that_failed(user, project, generator):
    lists = HEAD + (
        "add_custom_target(check-all)\nforeach(backend opencl cuda host)\n"
        "  add_custom_target(check-${backend} COMMAND python3 ${SUITE_LIT} -v\n"
        "    --param sycl_be=${backend} ${CMAKE_SOURCE_DIR})\n"
        "  add_dependencies(check-all check-${backend})\nendforeach()\n"
    )
    config = LIT_CONFIG + 'config.substitutions.append(("%be", lit_config.params["sycl_be"]))\n'
    files = {"CMakeLists.txt": lists, "lit.cfg.py": config, "a.t": "RUN: test %be != cuda\n"}
    steps = (
        f"{CONFIGURE} -G {generator} -DSUITE_LIT={RUN_LIT.split()[1]}",
        f"{BUILD} --target check-all",
    )
    user.run(*project(files, steps=steps), status=1)


def test_a_parameter_that_names_the_backend_is_kept(user, project):
    config = LIT_CONFIG + 'config.substitutions.append(("%be", lit_config.params["sycl_be"]))\n'
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": config, "a.t": "RUN: test %be != PI_OPENCL\n"}
    steps = (CONFIGURE, f"{RUN_LIT} --param sycl_be=PI_OPENCL src")
    user.run(*project(files, steps=steps), status=1)


def test_a_variable_that_an_earlier_step_exported(user):
    log = log_of("python3 configure.py", 'echo "MODE=fast" >> "$GITHUB_ENV"', "llvm-lit test")
    log = log.replace("##[endgroup]\n1/1", "env:\n  MODE: fast\n  NOTE: other\n##[endgroup]\n1/1")
    log = log.replace("1/1 Test #1: t ....***Failed    0.01 sec", "FAIL: LLVM :: a.ll (1 of 1)")
    user.write("job.log", log)
    assert recipe_of(user)["job_environment"] == {"MODE": "fast"}
    assert recipe_of(user)["withheld"] == ["NOTE"]
    assert user.json("inspect", "job.log")["environment"] == {"MODE": "fast", "NOTE": "other"}


@pytest.mark.parametrize("name, doubted", [("FILECHECK_OPTS", True), ("TEAM", False)])
def test_a_jobs_unknown_variable_is_a_doubt_if_lit_hands_it_on(user, name, doubted):
    path = user.recipe()
    user.edit(path, lambda recipe: recipe.update(withheld=[name]))
    doubts = user.json("replay", path, status=1)["tests"][0]["doubts"]
    assert any(name in doubt for doubt in doubts) == doubted
    assert not user.json("replay", path, "--env", f"{name}=", status=1)["tests"][0]["doubts"]


@pytest.mark.parametrize(
    "setting, status",
    [("MODE=/opt/slow.conf", 4), ("MODE=$(echo slow)", 4), ("MODE=slow SDK_ROOT=/opt/sdk", 1)],
)
def test_what_is_not_replayed_is_listed_and_may_void_a_pass(user, project, setting, status):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -z "$MODE"'}
    command = project(files, {"t.sh": "true"}, (CONFIGURE, f"export {setting}\n{CTEST}"))
    result = user.json(*command, status=status)
    assert differences(result)["dropped"]["ci"] == ("MODE" if status == 4 else "SDK_ROOT")
    assert ("CI's MODE is not replayed" in result["reason"]) == (status == 4)
    user.run(*command, "--rev", "changed", "--env", "MODE=slow", status=0)


def test_a_pass_of_a_source_build_with_unknown_options_proves_nothing(user, world):
    command = ("run", world.e2e("range.cpp"), "--rev", "fixed", "--yes")
    assert "how CI configured" in user.json(*command, status=4)["reason"]
    user.run(*command, "--build-log", world.build() / "job.log", status=0)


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


def test_a_setting_that_names_cis_platform_follows_the_device(user, world, project):
    script = 'echo "FAIL: on $UR_CTS_ADAPTER_PLATFORM"; test "$UR_CTS_ADAPTER_PLATFORM" = Oclgrind'
    steps = (CONFIGURE, f"UR_CTS_ADAPTER_PLATFORM='Portable Computing Language' {CTEST}")
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": script}, steps=steps)
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    drivers = world.opencl("pocl", "oclgrind")
    matrix = user.json("matrix", "recipe.yaml", *command[2:], env=drivers, status=None)
    assert {cell["device"]["platform"]: cell["verdict"] for cell in matrix["cells"]} == {
        "Portable Computing Language": "reproduced",
        "Oclgrind": "not-reproduced",
    }


def test_cells_that_share_a_tree_do_not_share_a_scratch_file(user, world, project):
    script = "echo FAIL: odd >scratch; sleep 2; ! grep FAIL scratch; s=$?; rm -f scratch; exit $s"
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": script})
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    drivers = world.opencl("pocl", "oclgrind")
    matrix = user.json("matrix", "recipe.yaml", *command[2:], env=drivers, status=None)
    assert [cell["verdict"] for cell in matrix["cells"]] == ["reproduced"] * 2


def test_copies_that_hide_each_others_failure_are_no_pass(user, project):
    script = "echo $$ >>scratch; sleep 1; test $(wc -l <scratch) != 1 || { echo FAIL: x; exit 1; }"
    result = user.json(*project({"CMakeLists.txt": SCRIPT, "t.sh": script}), "--stress=2", status=1)
    assert (result["reproductions"], result["runs"]) == (1, 3)


TWO_TESTS = {
    "CMakeLists.txt": HEAD
    + "foreach(name queue context)\n"
    "  add_test(NAME ${name}-adapter COMMAND sh ${CMAKE_SOURCE_DIR}/${name}.sh)\nendforeach()\n"
    "add_test(NAME usm-adapter COMMAND true)\n",
    "queue.sh": "echo FAIL: order; exit 1",
    "context.sh": "true",
}


def test_a_named_test_is_known_by_its_end_and_by_what_it_did_in_ci(user, project):
    command = project(TWO_TESTS, {"context.sh": "exit 1"})
    error = user.json(*command, "--test", "adapter", status=2)["error"]["message"]
    assert "'queue-adapter'" in error and "'context-adapter'" in error

    absent = user.json(*command, "--test", "contxt-adapter", status=4)
    assert "not found" in absent["reason"] and not step_logs(absent, "build")

    user.run(*command, "--test", "context-adapter", status=0)
    broken = user.json(*command, "--test", "context-adapter", "--rev", "changed", status=3)
    assert broken["reason"] == "it passed in CI, and fails here"


def test_the_end_of_a_lit_tests_name_is_written_out(user):
    user.write("job.log", "PASS: SYCL :: USM/fill.cpp (1 of 2)\nFAIL: SYCL :: a.cpp (2 of 2)\n")
    (test,) = yaml.safe_load(user.run("recipe", "job.log", "--test", "fill.cpp").out)["failures"]
    assert test == {"test": "SYCL :: USM/fill.cpp", "suite": "e2e", "in_ci": "passed"}


def test_a_case_is_known_without_the_device_in_its_name(user):
    case = "Context.Create/Oclgrind___Oclgrind_Simulator_"
    passed = f"[ RUN      ] {case}\n[       OK ] {case} (0 ms)\n"
    user.write("job.log", f"{passed}[ RUN      ] A.B\n[  FAILED  ] A.B (0 ms)\n")
    recipe = yaml.safe_load(user.run("recipe", "job.log", "--test", "Context.Create").out)
    assert [(test["test"], test["in_ci"]) for test in recipe["failures"]] == [(case, "passed")]


def test_a_mistyped_lit_test_costs_no_download_or_build(user):
    result = user.json("replay", user.recipe("range.cpp"), "--test", "hang.cpp", status=4)
    assert "did you mean --test Basic/hang.cpp?" in result["reason"]
    assert not (user.cache / "toolchains").exists()


def test_a_mistyped_googletest_case_costs_no_build(user, project):
    steps = (CONFIGURE, f"{BUILD} --target unit_test", "build/unit_test --data src/data.txt")
    result = user.json(*project(UNIT, steps=steps), "--test", "Data.IsGod", status=4)
    assert "not found" in result["reason"] and not step_logs(result, "build")


@pytest.mark.parametrize("generator", ["Ninja", "'Unix Makefiles'"])
@pytest.mark.parametrize("repository, kind", [("absent", "infrastructure"), ("clone", "configure")])
def test_a_failed_download_is_no_compilers_fault(user, project, generator, repository, kind):
    lists = HEAD + (
        "include(FetchContent)\n"
        f"FetchContent_Declare(dep GIT_REPOSITORY {user.home}/{repository} GIT_TAG mistyped)\n"
        "FetchContent_MakeAvailable(dep)\n"
    )
    project({"CMakeLists.txt": lists}, steps=(f"{CONFIGURE} -G {generator}",))
    (failure,) = user.json("inspect", "job.log")["failures"]
    assert failure["signature"] == f"{kind}: the download of dep failed"
