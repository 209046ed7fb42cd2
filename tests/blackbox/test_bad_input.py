"""Bad input gets exit 2 and one message; past a limit, the refusal is quick and names it."""

import gzip
import json
import random
import subprocess
from pathlib import Path

import pytest

from harness.user import PROGRAM

RECIPE = (
    "version: 1\nprofile: intel-llvm\nsource: "
    "{commit: broken}\nfailures:\n  - test: 'SYCL :: a.cpp'\n"
)
RESULT = (Path(__file__).parent.parent / "formats/result-1.json").read_text()
# A sanitizer reserves terabytes of addresses, so it is capped by its own option.
SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()
CAPPED = {
    "prefix": ["prlimit", "--cpu=60"] + ([] if SANITIZED else ["--data=200000000"]),
    "env": {"ASAN_OPTIONS": "hard_rss_limit_mb=600:quarantine_size_mb=16"},
}


@pytest.mark.parametrize(
    "command, content, words",
    [
        ("inspect", "", ["empty"]),
        ("inspect", b"\x7fELF\0\0\1", ["binary"]),
        ("inspect", "FAIL: x".encode("utf-16"), ["UTF-16", "iconv"]),
        (
            "inspect",
            gzip.compress(random.Random(1).randbytes(9000).hex().encode(), mtime=0)[:4000],
            ["cut short"],
        ),
        ("replay", "", ["empty"]),
        ("replay", b"\x7fELF\0\0\1", ["binary"]),
        ("replay", f"```yaml\n{RECIPE}failurs: 1\n```\n", [":7:1", "did you mean 'failures'"]),
        ("replay", RECIPE.replace("profile: ", "profile:\xa0"), ["no-break"]),
        ("replay", RECIPE[:-5], [":5:", "whole"]),
        ("replay", RECIPE.replace("failures", "failurs"), [":4:1", "did you mean 'failures'"]),
        ("replay", RECIPE[: RECIPE.index(" 'SYCL")], ["names no test"]),
        ("replay", RECIPE + "profile: cmake\n", [":6:1", "profile"]),
        ("replay", RECIPE.replace("version: 1", "version: 2\nnovel: 1"), ["version 2", "newer"]),
        ("replay", RECIPE + "    kind: asertion\n", [":6:", "did you mean 'assertion'"]),
        ("replay", RECIPE + "repeat: often\n", [":6:", "repeat"]),
        ("replay", RECIPE + "dropped: &a [*a]\n", ["aliases"]),
        ("replay", RECIPE + "dropped: " + "[" * 50000, ["limit of 16 levels"]),
        ("replay", RECIPE + "#" * (17 << 20), ["limit of 16 MiB"]),
        ("compare", "", ["not JSON"]),
        ("compare", RESULT[:300], ["cut short"]),
        ("compare", RESULT.replace('"version": 1', '"version": 2', 1), ["version 2", "newer"]),
        ("compare", "[]", ["must be"]),
        (
            "inspect",
            "".join(f"FAIL: SYCL :: t{n}.cpp (1 of 2)\n" for n in range(20001)),
            ["limit of 20000 failures"],
        ),
    ],
    ids=lambda value: repr(value)[-30:],
)
def test_a_bad_file(user, command, content, words):
    user.write("given.file", content)
    done = user.run(command, "given.file", "--json", status=2, **CAPPED)
    assert done.err.count("\n") == 1 and all(word in done.err for word in words + ["given.file"])
    assert json.loads(done.out)["error"]["message"] in done.err


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["repaly"], "did you mean `cirepro replay`"),
        (["replay"], "usage: cirepro replay RECIPE"),
        (["replay", "absent.yaml"], "cannot read"),
        (["replay", "r.yaml", "--repaet", "3"], "did you mean --repeat"),
        (["replay", "r.yaml", "--repeat", "0"], "from 1 up"),
        (["replay", "r.yaml", "--repeat", "100001"], "100000 repeats"),
        (["replay", "r.yaml", "--budget", "soon"], "90s"),
        (["replay", "r.yaml", "--source", "absent"], "directory that exists"),
        (["replay", "r.yaml", "--source", "."], "not a git repository"),
        (["replay", "r.yaml", "--device", "vulkan:gpu"], "unknown backend"),
        (["replay", "r.yaml", "--expect", "fails"], "not-reproduced"),
        (["replay", "r.yaml", "--working-tree"], "--source"),
        (["replay", "r.yaml", "-o", "r.yaml"], "is the input"),
        (["bisect", "r.yaml", "--good", "a", "--toolchains", "a,b"], "not both"),
        (["run", "r.yaml", "--job", "a"], "are for a log"),
        (["matrix", "r.yaml", "--vary", "colour=a,b"], "the factors are"),
        (["matrix", "r.yaml"] + [f"--vary=env.V{n}=0,1" for n in range(40)], "limit of 1000 cells"),
        (["cache", "purge"], "prune"),
    ],
)
def test_bad_usage(user, arguments, words):
    user.write("r.yaml", RECIPE)
    assert words in user.run(*arguments, status=2, **CAPPED).err


def test_a_redirect_loop(user):
    user.github.faults.append(
        ("/loop", lambda request: request.send(302, headers={"Location": "/loop"}))
    )
    assert "limit of 8 redirects" in user.run("inspect", f"{user.github.url}/loop", status=2).err


def test_a_huge_log_with_a_huge_line_fits_in_little_memory(user, world):
    megabytes = 100 if SANITIZED else 1100
    noise = (
        "yes '[12/3456] Building CXX object "
        f"lib/Support/CMakeFiles/x.dir/Some/Long/Path.cpp.o' | head -c {megabytes}M"
    )
    script = (
        f"{noise}; yes | tr -d '\\n' | head -c {megabytes}M; echo; cat {world.e2e('range.cpp')}"
    )
    with subprocess.Popen(script, shell=True, stdout=subprocess.PIPE) as source:
        assert (
            user.json("inspect", "-", stdin=source.stdout, **CAPPED)["failures"][0]["kind"]
            == "assertion"
        )
