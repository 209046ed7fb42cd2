"""What `doctor` finds before a replay would, and what a replay finds before it builds."""

from pathlib import Path

from harness.history import edit, git
from harness.user import step_logs

NEEDS_SYCL = """version: 1
profile: cmake
source: {commit: main}
configure: {tool: cmake, args: ['-DUR_DPCXX={toolchain}/bin/clang++']}
failures: [{test: t, runner: ctest}]
"""


def checks(user, *arguments, **options):
    return {check["name"]: check for check in user.json("doctor", *arguments, **options)["checks"]}


def test_a_missing_sycl_compiler_is_a_problem(user, world):
    recipe = user.write("needs.yaml", NEEDS_SYCL)
    missing = checks(user, recipe, status=4)["SYCL compiler"]
    assert missing["status"] == "problem" and "--toolchain" in missing["remedy"]
    toolchain = world.build() / "toolchain"
    assert checks(user, recipe, "--toolchain", toolchain)["SYCL compiler"]["status"] == "ok"
    no_toolchain = checks(user, recipe, "--toolchain", ".", status=4)
    assert "no bin/clang++" in no_toolchain["devices"]["detail"]


def test_a_cache_that_cannot_be_written_is_a_problem(user):
    """Nothing can be made in /proc, even by root."""
    cache = checks(user, env={"XDG_CACHE_HOME": "/proc/cache"}, status=4)["cache"]
    assert cache["status"] == "problem" and "XDG_CACHE_HOME" in cache["remedy"]


def test_doctor_names_what_mends_each_thing(user, home):
    recipe = user.recipe("range.cpp")
    checks = {check["name"]: check for check in user.json("doctor", recipe)["checks"]}
    assert (
        checks["opencl"]["status"] == checks["token"]["status"] == "ok"
        and checks["--hip"]["status"] == "warning"
    )
    (home / "bin").mkdir()
    for program in ("git", "cmake", "python3"):
        (home / "bin" / program).symlink_to(f"/usr/bin/{program}")
    bare = {"PATH": f"{home}/bin", "GITHUB_TOKEN": None}
    out = user.run("doctor", env=bare, status=4).out
    assert all(
        remedy in out for remedy in ("apt install ninja-build", "apt install g++", "gh auth login")
    )
    assert "apt install ninja-build" in user.json("replay", recipe, env=bare, status=4)["reason"]


def test_what_a_commit_needs_of_cmake_and_autotools_is_checked_before_it_is_configured(user, home):
    (home / "bin").mkdir()
    for program in Path("/usr/bin").iterdir():
        if program.name != "autoreconf":
            (home / "bin" / program.name).symlink_to(program)
    user.environment["PATH"] = f"{home}/bin"
    recipe = user.recipe("range.cpp")
    assert "no autoreconf" in checks(user, recipe)["autotools"]["detail"]

    git(home, "clone", "--quiet", "--shared", user.world.clone, "clone")
    command = ("replay", recipe, "--source", "clone", "--working-tree", "--from", "source")
    rules = "set(UMF_LINK_HWLOC_STATICALLY ON CACHE INTERNAL hwloc)"
    user.write("clone/unified-runtime/source/common/CMakeLists.txt", rules)
    result = user.json(*command, status=4)
    assert "without autoreconf: apt" in result["reason"] and not step_logs(result, "configure")

    edit(home / "clone", "llvm/CMakeLists.txt", "VERSION 3.20", "VERSION 10.1...10.4")
    result = user.json(*command, status=4)
    assert "needs CMake 10.1, and" in result["reason"] and not step_logs(result, "configure")
