"""CI's variables and lit parameters reach the test, or else a pass does not count."""

import pytest

from blackbox.small_jobs import log_of, recipe_of
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT, SCRIPT
from harness.user import differences

ONLY_IN_CI = "RUN: true\nRUN: %if level_zero %{ false %}\n"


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
    result = user.json(*command, "--rung", "test", status=status)
    assert differences(result)["dropped"]["ci"] == ("MODE" if status == 4 else "SDK_ROOT")
    assert ("CI's MODE is not replayed" in result["reason"]) == (status == 4)
    user.run(*command, "--rev", "changed", "--env", "MODE=slow", status=0)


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


@pytest.mark.parametrize(
    "step", ["cmake -E env MODE=1 {}", "timeout 60 env MODE=1 {}", "export MODE=1; {}; unset MODE"]
)
def test_a_variable_however_it_was_set(user, project, step):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -z "$MODE"'}
    user.run(*project(files, steps=(CONFIGURE, step.format(CTEST))), status=1)


def test_variables_before_a_wrapped_command(user, project):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test "$UR_MODE" != fast'}
    user.run(*project(files, steps=(CONFIGURE, f"env UR_MODE=fast timeout 100 {CTEST}")), status=1)


def test_variables_reach_a_lit_suite_that_has_no_parameter_for_them(user, project):
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": "RUN: printenv UR_NEEDED\n"}
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src"))
    user.run(*command, status=1)
    user.run(*command, "--env", "UR_NEEDED=1", status=0)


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
    for rung, second in (("test", "inconclusive"), ("steps", "reproduced")):
        tests = user.json(*command, "--rung", rung, status=1)["tests"]
        assert [test["verdict"] for test in tests] == ["reproduced", second]
    user.run(*command, "--test", "b.t", status=1)
