"""Failures outside the E2E suite: in-tree suites, builds, and plain CMake projects."""

import re
import sys
from pathlib import Path

import pytest

from harness.history import LIT
from harness.projects import CONFIGURE, HEAD, LIT_CONFIG, RUN_LIT
from harness.user import differences, step_logs

CTEST = "cd build\nctest --output-on-failure"


@pytest.mark.parametrize(
    "check, test, after_fix",
    [
        ("check-sycl", "SYCL :: basic/range.cpp", 0),
        ("check-sycl-unittests", "SYCL-Unit :: range/./RangeTests/Range/StartsAtZero", 0),
        ("check-clang", "Clang :: Driver/version.cpp", 1),
    ],
)
def test_in_tree_suites_need_no_device(user, world, check, test, after_fix):
    log = world.build(check=check) / "job.log"
    result = user.json("run", log, env=world.opencl(), status=1)
    assert [(each["test"], each["match"]) for each in result["tests"]] == [(test, "signature")]
    assert ("RangeTests" in step_logs(result, "build")[0]) == (check == "check-sycl-unittests")
    user.run("run", log, "--rev", "fixed", "--yes", status=after_fix)


def test_a_googletest_filter_that_matches_nothing(user, world):
    user.run("recipe", world.build(check="check-sycl-unittests") / "job.log", "-o", "recipe.yaml")
    recipe = user.edit(
        user.home / "recipe.yaml", lambda r: r["failures"][0].update(test_case="Range.Gone")
    )
    assert "matched no" in user.json("replay", recipe, status=4)["reason"]


@pytest.mark.parametrize(
    "tag, kind", [("build-break", "compile"), ("link-break", "link"), ("warning", "compile")]
)
def test_build_failures(user, world, tag, kind):
    log = world.build(tag) / "job.log"
    result = user.json("run", log, "--yes", status=1)
    assert (result["match"], result["tests"][0]["observed"]["kind"]) == ("signature", kind)
    assert kind == "link" or "queue.cpp" not in step_logs(result, "build")[0]
    user.run("run", log, "--rev", "broken", status=0)


def test_another_compiler_keeps_werror_only_for_a_warning(user, world):
    warned = user.json(
        "run", world.build("warning") / "job.log", "--compiler", "gcc", "--yes", status=1
    )
    assert "-Werror" not in differences(warned)
    result = user.json(
        "replay",
        user.recipe("range.cpp"),
        "--rev",
        "warning",
        "--compiler",
        "gcc",
        "--yes",
        status=4,
    )
    assert result["tests"][0]["passed"]
    assert differences(result)["-Werror"]["local"] == "off"


def test_a_substitute_compiler_is_announced(user):
    recipe = user.edit(user.recipe("range.cpp"), lambda r: r["compiler"].update(version="18.1.3"))
    assert "substitute compiler: clang " in user.run("replay", recipe, status=1).err
    assert "--exact" in user.json("replay", recipe, "--exact", status=4)["reason"]


@pytest.mark.parametrize(
    "script, test",
    [
        (CTEST + " -R pool", "pool+sizes"),
        ("build/pool-test", "Pool.KeepsSize"),
        ("python3 src/llvm/utils/lit/lit.py -v build/checks", "Plain Checks :: padding.test"),
    ],
)
def test_a_plain_cmake_project(user, world, script, test):
    log = world.plain("-DUR_PAD_POOLS=ON", script)
    result = user.json("run", log, status=1)
    assert [(each["test"], each["match"]) for each in result["tests"]] == [(test, "signature")]
    user.run("run", log, "--option=-DUR_PAD_POOLS=OFF", status=0)


def test_ctest_passes_that_prove_nothing(user, world):
    log = world.plain("-DUR_PAD_POOLS=ON", CTEST + " -R pool")
    assert (
        "did not run here" in user.json("run", log, "--env", "UR_SKIP_POOLS=1", status=4)["reason"]
    )
    assert "not found" in user.json("run", log, "--test", "absent", status=4)["reason"]


def test_a_configure_failure(user, world):
    log = world.plain("-DUR_NEED_MISSING=ON", CTEST)
    assert user.json("run", log, status=1)["tests"][0]["observed"]["kind"] == "configure"
    user.run("run", log, "--without=-DUR_NEED_MISSING", status=0)


def test_a_users_own_profile(user, world):
    user.write(
        ".config/cirepro/profiles/mine.yaml",
        "version: 1\ndefinitions: ['UR_*']\nsuites:\n"
        "  - {name: all, runner: ctest, environment: {UR_SKIP_POOLS: '1'}}\n",
    )
    log = world.plain("-DUR_PAD_POOLS=ON", CTEST + " -R pool")
    assert "did not run here" in user.json("run", log, "--profile", "mine", status=4)["reason"]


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


def test_a_lit_behind_a_version_managers_shim_is_found(user, project):
    files = {"CMakeLists.txt": HEAD, "test/lit.cfg.py": LIT_CONFIG, "test/a.t": "RUN: false\n"}
    command = project(files, steps=(CONFIGURE, f"{RUN_LIT} src/test"))
    version = user.home / ".pyenv/versions/3"
    user.write(version / "pyvenv.cfg", "home = /usr/bin\n")
    user.write(version / "bin/lit", "from lit.main import main\nprint('shimmed')\nmain()\n")
    (version / "bin/python3").symlink_to("/usr/bin/python3")
    packages = version / ("lib/python%d.%d/site-packages" % sys.version_info[:2])
    user.write(packages / "lit.pth", str(LIT))
    for name in ("lit", "python3"):
        shim = user.write(f".pyenv/shims/{name}", f'#!/bin/sh\nexec {version}/bin/{name} "$@"\n')
        shim.chmod(0o755)
    path = f"{user.home}/.pyenv/shims:/usr/bin:/bin"
    result = user.json(*command, env={"PATH": path}, status=1)
    assert "shimmed" in step_logs(result, "test")[0]


def test_a_suite_that_cannot_load_is_quoted(user, project):
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "a.t": "RUN: false\n"}
    broken = {"lit.cfg.py": "lit_config.fatal('no urinfo on PATH')"}
    command = project(files, broken, (CONFIGURE, f"{RUN_LIT} src"))
    reason = user.json(*command, "--rev", "changed", status=4)["reason"]
    assert "no urinfo on PATH" in reason
    assert Path(re.search(r"\(see (\S+)\)", reason)[1]).exists()


def test_one_suites_libraries_do_not_reach_the_next(user, project):
    lists = HEAD + "".join(
        f"add_test(NAME {name} COMMAND sh ${{CMAKE_SOURCE_DIR}}/t.sh)\n" for name in "ab"
    )
    user.write(
        ".config/cirepro/profiles/two.yaml",
        "version: 1\nsuites:\n- {name: a, runner: ctest, tests: [a], libraries: [of-a]}\n"
        "- {name: b, runner: ctest, libraries: [of-b]}\n",
    )
    command = project({"CMakeLists.txt": lists, "t.sh": "echo has $LD_LIBRARY_PATH; exit 1"})
    first, second = user.json(*command, "--profile", "two", status=1)["tests"]
    assert "of-a" in first["output"] and "of-b" in second["output"]
    assert "of-a" not in second["output"]
