"""Flaky failures: repeats, copies of a test or of a device, and baselines."""

import json
from pathlib import Path

import pytest

from harness.projects import CONFIGURE, LIT_CONFIG, RUN_LIT, SCRIPT
from harness.user import step_logs

FLAKY = {"test": "flaky", "tries": 60}
TEST = {"t.sh": '. "${0%/*}/code.sh"\n'}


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


def test_copies_that_hide_each_others_failure_are_no_pass(user, project):
    script = "echo $$ >>scratch; sleep 1; test $(wc -l <scratch) != 1 || { echo FAIL: x; exit 1; }"
    result = user.json(*project({"CMakeLists.txt": SCRIPT, "t.sh": script}), "--stress=2", status=1)
    assert (result["reproductions"], result["runs"]) == (1, 3)


@pytest.mark.parametrize("steps", [(CONFIGURE, f"{RUN_LIT} src"), None])
def test_stress_overlaps_all_its_copies(user, project, steps):
    """Each copy passes only once it has seen all three alive."""
    meet = "cd ${0%/*}; mktemp met.XXX; until test $(ls met.* | wc -l) -ge 3; do sleep 0.05; done"
    files = TEST | {"CMakeLists.txt": SCRIPT, "code.sh": "exit 1"}
    files |= {"lit.cfg.py": LIT_CONFIG, "a.t": "RUN: sh %S/t.sh\n"}
    command = project(files, {"code.sh": meet}, *filter(None, [steps]))
    result = user.json(*command, "--rev", "changed", "--stress", "3", "--timeout", "60", status=0)
    assert result["runs"] == 3
