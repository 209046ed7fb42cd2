"""Speed, as ratios within one run. Each time is the median of several, taken in turn."""

import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench_reuse import matrix_and_replay, replay_with_probes, warm_replays
from blackbox.past import Past, add_hundred_runs
from harness import dpcpp
from harness.projects import CONFIGURE, CTEST, HEAD, LIT_CONFIG, RUN_LIT, run_in_ci
from harness.user import FILL, PROGRAM, User
from harness.world import World

GREP = ["grep", "-cE", "FAIL|error:|configure.py|level_zero|opencl"]
missed = []


def medians(*actions, rounds=5):
    def seconds(action):
        start = time.perf_counter()
        action()
        return time.perf_counter() - start

    return [
        statistics.median(times)
        for times in zip(*([seconds(action) for action in actions] for _ in range(rounds)))
    ]


def report(name, figure, detail, most=float("inf"), least=0.0):
    met = least <= figure <= most
    print(f"{name:46}{figure:7.2f}  {'ok' if met else 'MISSED':7}{detail}", flush=True)
    if not met:
        missed.append(name)


def write_log(path, world, megabytes, raw=False):
    """A build and a test run of that size, in the mix of lines that CI prints, around one real
    failure. A raw one is as a terminal showed it, with neither stamps nor GitHub's markup."""
    shapes = [
        "[{n}/7000] Building CXX object lib/Transforms/CMakeFiles/LLVMScalar.dir/Pass{n}.cpp.o",
        "-- Installing: /__w/llvm/llvm/build/install/include/sycl/ext/oneapi/header{n}.hpp",
        "PASS: SYCL :: Graph/Explicit/buffer_copy_{n}.cpp ({n} of 7000)",
        "UNSUPPORTED: SYCL :: Adapters/level_zero/interop_{n}.cpp ({n} of 7000)",
        (
            "/__w/llvm/llvm/src/sycl/source/queue.cpp:{n}:7: "
            "warning: unused variable 'Err' [-Wunused-variable]"
        ),
    ]
    block = "".join(
        f"2025-03-10T13:00:00.{n:07}Z {shapes[n % len(shapes)].format(n=n)}\n" for n in range(7000)
    )
    head, mark, tail = re.split(
        r"(?m)^(?=\S+ FAIL: SYCL)()", world.e2e(FILL).read_text(), maxsplit=1
    )
    if raw:
        head, block, tail = (re.sub(r"(?m)^\S+Z (##.*\n)?", "", t) for t in ("", block, tail))
    with open(path, "w") as log:
        log.write(head + mark)
        for _ in range(megabytes * 10**6 // len(block)):
            log.write(block)
        log.write(tail)


def bench_inspect(user, world):
    small, large = user.home / "small.log", user.home / "large.log"
    write_log(small, world, 200)
    write_log(large, world, 2000)
    peaks = {}

    def inspect(log):
        done = user.run("inspect", log, "--json", prefix=["/usr/bin/time", "-f", "%M"])
        assert len(json.loads(done.out)["failures"]) == 1
        peaks[log] = int(done.err) / 1024

    grep, ours, tenfold = medians(
        lambda: subprocess.run(
            [*GREP, small], env=user.environment, stdout=subprocess.PIPE, check=True
        ),
        lambda: inspect(small),
        lambda: inspect(large),
    )
    report("inspect 200 MB / grep", ours / grep, f"{ours:.2f} s, {grep:.2f} s", most=1.5)
    report("inspect 200 MB, peak MB", peaks[small], "", most=64)
    report("inspect 2 GB / 200 MB, time", tenfold / ours, f"{tenfold:.2f} s", most=12)
    report(
        "inspect 2 GB / 200 MB, memory",
        peaks[large] / peaks[small],
        f"{peaks[large]:.0f} MB",
        most=1.1,
    )
    large.unlink()


def bench_raw_log(user, world):
    log = user.home / "raw.log"
    write_log(log, world, 200, raw=True)

    def inspect():
        assert len(user.json("inspect", log)["failures"]) == 1

    grep, ours = medians(
        lambda: subprocess.run(
            [*GREP, log], env=user.environment, stdout=subprocess.PIPE, check=True
        ),
        inspect,
    )
    detail = f"{ours:.2f} s, {grep:.2f} s"
    report("inspect 200 MB without timestamps / grep", ours / grep, detail, most=1.5)


def by_hand(user, script):
    done = subprocess.run(
        ["sh", "-c", script], env=user.environment, cwd=user.home, text=True, capture_output=True
    )
    assert re.search(r"(Failed|Passed) *: 1", done.stdout), done.stdout + done.stderr


def bench_cold(user, world):
    url = user.failed_job(expired=True)
    user.environment["CCACHE_DISABLE"] = "1"
    script = user.run("run", url, "--dry-run", "--from", "source", "--device", "opencl:cpu").out

    def cold(action):
        for directory in (user.home / ".cache", user.home / "cirepro-work"):
            shutil.rmtree(directory, ignore_errors=True)
        action()

    ours, typed = medians(
        lambda: cold(lambda: user.run("run", url, status=1)),
        lambda: cold(lambda: by_hand(user, script)),
    )
    report(
        "cold run / the same steps by hand", ours / typed, f"{ours:.2f} s, {typed:.2f} s", most=1.2
    )


def bench_real_sycl(user, world):
    options = ("--toolchain", dpcpp.toolchain(), "--yes")
    user.environment |= dpcpp.cpu_driver()
    user.run("recipe", dpcpp.failed_log(world), "--rev", "real-fixed", "-o", "recipe.yaml")
    options += ("--source", dpcpp.repository(world))
    script = user.run("replay", "recipe.yaml", *options, "--dry-run").out
    by_hand(user, script)
    lit = script.splitlines()[-1]
    user.run("replay", "recipe.yaml", *options)

    ours, bare = medians(
        lambda: user.run("replay", "recipe.yaml", *options), lambda: by_hand(user, lit), rounds=7
    )
    report(
        "warm replay - bare lit, seconds (DPC++)",
        ours - bare,
        f"{ours:.2f} s, {bare:.2f} s",
        most=0.5,
        least=-float("inf"),
    )
    ours, loop = medians(
        lambda: user.run("replay", "recipe.yaml", *options, "--repeat", "30"),
        lambda: [by_hand(user, lit) for _ in range(30)],
        rounds=1,
    )
    report(
        "lit 30 times / --repeat 30 (DPC++)", loop / ours, f"{loop:.1f} s, {ours:.1f} s", least=5
    )


def bench_probes(user, world):
    ours, own = medians(*replay_with_probes(user, world), rounds=3)
    detail = f"{ours:.1f} s, {own:.1f} s"
    report("warm replay with probes / RUN lines (DPC++)", ours / own, detail, most=1.5)


def bench_hang(user, _):
    """The hang comes first in CI's log, and is stopped after as long here as there."""
    limit = 10
    scripts = {"hang": "sleep 600"} | {
        f"quick{n}": f"echo \"t: t.c:{n}: main: Assertion \\`v({n})' failed.\"; exit 1"
        for n in range(9)
    }
    add = "add_test(NAME {0} COMMAND sh ${{CMAKE_SOURCE_DIR}}/{0}.sh)\n"
    files = {f"{name}.sh": script for name, script in scripts.items()}
    files["CMakeLists.txt"] = HEAD + "".join(map(add.format, scripts))
    command = run_in_ci(user, files, steps=(CONFIGURE, f"{CTEST} --timeout {limit}"))

    replay = user.start(*command)
    told = [(line, time.perf_counter()) for line in replay.stderr]
    user.finish(replay, 1)
    (began,) = (when for line, when in told if line.endswith(": testing\n"))
    quick = [when - began for line, when in told if re.search(r"quick\d: fails as in CI", line)]
    assert len(quick) == 9
    detail = f"{max(quick):.2f} s, {limit} s"
    report("wait for nine quick verdicts / one hang", max(quick) / limit, detail, most=0.1)


def bench_large_tree(user, _):
    large, small, find = medians(*warm_replays(user), rounds=15)
    detail = f"{large:.2f} s less {small:.2f} s, {find:.2f} s"
    report("150,000 more files in a warm replay / find", (large - small) / find, detail, most=2.5)


def bench_matrix(user, world):
    matrix, replay = medians(*matrix_and_replay(user, world), rounds=3)
    detail = f"{matrix:.1f} s, {replay:.1f} s"
    report("matrix of 3 values / one replay (DPC++)", matrix / replay, detail, most=1.5)


def bench_triage(user, _):
    """A log costs two requests, since its storage is counted too."""
    past = Past(user.github)
    url = add_hundred_runs(past)
    for state, most in (("cold", 130), ("warm", 10)):
        (failure,) = user.json("triage", url)["failures"]
        assert (failure["status"], failure["seen"], failure["runs"]) == ("flaky", 10, 100)
        detail = f"{user.github.storage.count('')} logs, {past.statuses.count(304)} not modified"
        report(f"triage of 100 runs, {state}: requests", past.requests(), detail, most=most)


def bench_many_failures(user, _):
    """A lit suite in which 3,000 tests really fail, in CI and here."""
    message = "t.cpp:1: int main(): Assertion `value({0}) == 1' failed."
    tests = {f"{n}.t": f'RUN: sh %S/fail.sh "{message.format(n)}"\n' for n in range(3000)}
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "fail.sh": 'echo "$1"; exit 1'}
    run = run_in_ci(user, files | tests, steps=(CONFIGURE, f"{RUN_LIT} src"))
    reports = "--markdown c.md --issue i.md --html p.html --junit j.xml".split()
    for command, status in (
        ((*run, "-o", "r.json"), 1),
        (("compare", "r.json", "r.json", "--json"), 0),
    ):
        done = user.run(*command, *reports, prefix=["/usr/bin/time", "-f", "%M"], status=status)
        peak = int(done.err.split()[-1]) / 1024
        report(f"{command[0]} of 3,000 failures, peak MB", peak, "", most=300)
    assert len(json.loads(done.out)["cells"][0]["tests"]) == 3000


print(PROGRAM)
BENCHES = (
    bench_inspect,
    bench_raw_log,
    bench_triage,
    bench_cold,
    bench_large_tree,
    bench_matrix,
    bench_real_sycl,
    bench_probes,
    bench_hang,
    bench_many_failures,
)
for bench in BENCHES:
    if len(sys.argv) < 2 or sys.argv[1] in bench.__name__:
        with tempfile.TemporaryDirectory() as home:
            miniature = World()
            bench(User(miniature, Path(home)), miniature)
sys.exit(bool(missed))
