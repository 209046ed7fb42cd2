"""The benchmarks of work that must not be done twice. bench.py runs them."""

import subprocess

from harness import dpcpp, history
from harness.projects import SCRIPT, run_in_ci

LARGE_FILES = 150_000


def commit_many_files(clone):
    """Tags a child of `ci` that has so many files more, a hundred to a directory."""
    lines = ["blob", "mark :1", "data 0", "commit refs/tags/large"]
    lines += ["committer miniature <miniature@example.invalid> 0 +0000", "data 0"]
    lines += [f"from {history.git(clone, 'rev-parse', 'ci')}"]
    lines += [f"M 644 :1 test/{n // 5000}/{n // 100}/{n}.ll" for n in range(LARGE_FILES)]
    stream = "\n".join(lines) + "\n"
    subprocess.run(
        ["git", "-C", clone, "fast-import", "--quiet"], input=stream, text=True, check=True
    )


def warm_replays(user):
    """Three actions: a warm replay in a large tree and in a small one, and `find` in the first."""
    command = run_in_ci(user, {"CMakeLists.txt": SCRIPT, "t.sh": "exit 1"})
    commit_many_files(user.home / "clone")

    log = (user.home / "job.log").read_text()
    small, large = (history.git(user.home / "clone", "rev-parse", tag) for tag in ("ci", "large"))

    def replay(commit):
        cache = {"XDG_CACHE_HOME": str(user.home / f"cache-{commit}")}
        user.write("job.log", log.replace(small, commit))
        user.run(*command, env=cache, status=1)

    replay(large)
    replay(small)
    find = ["find", user.home / f"cache-{large}/cirepro/builds", "-cnewer", user.home / "job.log"]
    return lambda: replay(large), lambda: replay(small), lambda: subprocess.run(find, check=True)


def matrix_and_replay(user, world):
    """Two actions: a matrix of three values of a variable, and one replay of a real SYCL test."""
    user.environment |= dpcpp.cpu_driver()
    user.run("recipe", dpcpp.failed_log(world), "--rev", "real-fixed", "-o", "recipe.yaml")
    options = ("recipe.yaml", "--toolchain", dpcpp.toolchain(), "--yes")
    options += ("--source", dpcpp.repository(world))

    def matrix():
        cells = user.json("matrix", *options, "--vary", "env.SYCL_RT_WARNING_LEVEL=0,1,2")["cells"]
        assert [cell["verdict"] for cell in cells] == ["not-reproduced"] * 3

    user.run("replay", *options)
    return matrix, lambda: user.run("replay", *options)


# Like upstream's, these build a program with SYCL's header, and two without it.
PROBES = """
os.chdir(config.test_exec_root)
for header in ("sycl/sycl.hpp", "level_zero/ze_api.h", "cuda.h"):
    with open("probe.cpp", "w") as file:
        file.write(f"#include <{header}>\\nint main() {{}}\\n")
    subprocess.getstatusoutput(f"{config.dpcpp_compiler} -fsycl probe.cpp")
"""


def replay_with_probes(user, world):
    """Two actions: a warm replay in a suite that probes the compiler, and the test's RUN lines."""
    user.environment |= dpcpp.cpu_driver()
    history.git(user.home, "clone", "--quiet", "--branch", "real", dpcpp.repository(world), "clone")
    with open(user.home / "clone/sycl/test-e2e/lit.cfg.py", "a") as config:
        config.write(PROBES)
    options = "--toolchain", dpcpp.toolchain(), "--source", "clone", "--working-tree", "--yes"
    command = "run", dpcpp.failed_log(world), *options
    user.run(*command, status=1)
    compiler, source = dpcpp.toolchain() / "bin/icpx", f"clone/sycl/test-e2e/{dpcpp.TEST}"
    script = f"{compiler} -fsycl -fsycl-targets=spir64 {source} && ! ./a.out"
    variables = user.environment | {"LD_LIBRARY_PATH": f"{dpcpp.toolchain()}/lib"}

    def own_commands():
        subprocess.run(
            script, shell=True, env=variables, cwd=user.home, capture_output=True, check=True
        )

    return lambda: user.run(*command, status=1), own_commands
