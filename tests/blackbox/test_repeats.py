"""Flaky failures, baselines and checkers."""

import json
from pathlib import Path

import pytest

from harness.user import step_logs

FLAKY = {"test": "flaky", "tries": 60}


def outputs(result):
    (path,) = Path(result["directory"]).glob("*-results.json")
    return [json.loads(line)["tests"][0]["output"] for line in path.read_text().splitlines()]


def test_repeats_compile_once_and_keep_every_other_line(user):
    result = user.json("replay", user.recipe(**FLAKY), "--repeat", "60", status=1)
    assert result["runs"] == 60 and 0 < result["reproductions"] < 60
    assert (
        result["rate_low"] < result["reproductions"] / 60 < result["rate_high"]
        and result["runs_to_trust_fix"] > 3
    )
    assert ["-fsycl" in output for output in outputs(result)] == [True] + [False] * 59
    assert all("rm -f" in output and "FileCheck" in output for output in outputs(result))


def test_no_failures_rule_out_a_rate(user):
    out = user.run(
        "replay", user.recipe(**FLAKY), "--repeat", "30", "--env", "SYCL_LOSE_RACE=0"
    ).out
    assert (
        "passed 30 of 30 runs" in out
        and "A failure rate above 9.5% is ruled out at 95% confidence" in out
    )


@pytest.mark.parametrize(
    "lines",
    [
        ["%{build} -o %t.out", "%{run} %t.out", "%{build} -DOTHER -o %t.out"],
        ["rm -rf %t.dir", "mkdir %t.dir", "%{build} -o %t.dir/a.out", "%{run} %t.dir/a.out"],
        ["echo > %t.hpp", "%{build} -include %t.hpp -o %t.out", "%{run} %t.out"],
        ["%{build} -o %t.out", "%{run} %t.out", "strip %t.out"],
    ],
)
def test_a_script_that_cannot_be_split_is_repeated_whole(user, lines):
    added = [f"// RUN: {line}" for line in lines] + ["int main() {}"]
    patch = f"--- /dev/null\n+++ b/sycl/test-e2e/new.cpp\n@@ -0,0 +1,{len(added)} @@\n" + "".join(
        f"+{line}\n" for line in added
    )
    result = user.json(
        "replay",
        user.recipe("range.cpp"),
        "--patch",
        user.write("new.patch", patch),
        "--test",
        "new.cpp",
        "--repeat",
        "3",
    )
    assert ["-fsycl" in output for output in outputs(result)] == [True] * 3


def test_until_fail_and_its_budget(user):
    recipe = user.recipe(**FLAKY)
    assert user.json("replay", recipe, "--until-fail", status=1)["reproductions"] == 1
    assert (
        0
        < user.json(
            "replay", recipe, "--until-fail", "--budget", "2s", "--env", "SYCL_LOSE_RACE=0"
        )["runs"]
        < 100000
    )


def test_stress_gives_each_copy_its_own_files(user, world):
    result = user.json(
        "replay",
        user.recipe(**FLAKY),
        "--stress",
        "3",
        "--repeat",
        "10",
        "--env",
        "SYCL_LOSE_RACE=0",
    )
    assert result["runs"] == 10 and sum("/copy2/" in output for output in outputs(result)) == 3
    result = user.json(
        "run",
        "--stress",
        world.plain("-DUR_PAD_POOLS=ON", "build/pool-test"),
        "--repeat",
        "5",
        status=1,
    )
    assert result["reproductions"] == len(step_logs(result, "test")) == 5


@pytest.mark.parametrize(
    "job, options, finding",
    [
        ({"test": "range.cpp"}, ["--rev", "culprit", "--baseline"], "introduced-here"),
        ({"test": "range.cpp"}, ["--baseline"], "already-failing"),
        ({"test": "range.cpp"}, ["--baseline", "unbuildable"], "inconclusive"),
        (FLAKY, ["--repeat", "50", "--baseline"], "flaky-on-both"),
    ],
)
def test_was_it_my_commit(user, job, options, finding):
    assert (
        user.json("replay", user.recipe(**job), *options, status=1)["baseline"]["finding"]
        == finding
    )


def test_the_leak_check_names_the_handle_or_says_it_did_not_work(user):
    recipe = user.recipe("range.cpp")
    user.run("replay", recipe, "--test", "Leaks/unchecked.cpp", status=0)
    result = user.json(
        "replay", recipe, "--test", "Leaks/unchecked.cpp", "--check", "leaks", status=1
    )
    assert result["tests"][0]["observed"]["signature"] == "leak: Sampler"
    result = user.json(
        "replay", recipe, "--test", "Basic/overrun.cpp", "--check", "leaks", status=4
    )
    assert "did not take effect" in result["reason"]


def test_valgrind_finds_what_a_passing_test_hides(user):
    recipe = user.recipe(**FLAKY)
    result = user.json(
        "replay", recipe, "--test", "Basic/overrun.cpp", "--check", "valgrind", status=1
    )
    assert "Invalid write" in result["tests"][0]["observed"]["signature"]
    assert (
        "the valgrind check took effect"
        in user.json("replay", recipe, "--check", "valgrind", "--env", "SYCL_LOSE_RACE=0")["notes"]
    )


def test_emulation_is_confirmed(user, world):
    result = user.json(
        "replay",
        user.recipe("range.cpp"),
        "--test",
        "Program/two_devices.cpp",
        "--emulate-devices",
        "2",
        env=world.opencl("oclgrind"),
        status=4,
    )
    assert "did not take effect: 1 appeared" in result["reason"]
