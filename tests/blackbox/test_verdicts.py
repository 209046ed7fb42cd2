"""The main job, and each verdict for a real cause."""

import json
import subprocess
from pathlib import Path

import pytest

from harness.history import git
from harness.user import FILL, differences, step_logs
from harness.world import IRIS, UHD


def test_post_commit_failure_on_another_gpu(user, world):
    url = user.failed_job(expired=True)
    result = user.json("run", url, "--source", world.clone, env=world.level_zero(UHD), status=1)
    assert (result["verdict"], result["match"]) == ("reproduced", "signature")
    assert result["tests"][0]["test"] == f"SYCL :: {FILL}"
    assert (result["runs"], result["reproductions"]) == (1, 1)
    assert result["commit"] == world.sha("broken")
    rows = differences(result)
    assert "tgllp" in rows["device"]["ci"] and "adl_s" in rows["device"]["local"]
    assert (
        "--hip" in rows["options"]["ci"]
        and rows["options"]["local"] == "left out"
        and "compiler" not in rows
    )
    configured = step_logs(result, "configure")[0]
    assert "shared_libs=True" in configured and "no_assertions=True" in configured
    assert "identification is Clang" in configured
    assert (
        json.loads((Path(result["directory"]) / "result.json").read_text())["verdict"]
        == "reproduced"
    )
    assert user.github.count("llvm.git") == 0


def test_the_terminal_shows_verdict_table_and_next_step(user):
    done = user.run("run", user.failed_job(), "--expect", "reproduced")
    assert done.out.startswith(f"REPRODUCED  SYCL :: {FILL}")
    assert "in CI   assertion: Seen[I] == I" in done.out and "Next: " in done.out
    assert any(line.split()[:2] == ["device", "level_zero:gpu"] for line in done.out.splitlines())
    assert "substitute device: opencl:cpu" in done.err
    user.run("run", user.failed_job(), "--expect", "not-reproduced", status=1)


@pytest.mark.parametrize(
    "tag, status, verdict, reason",
    [
        ("moved", 1, "reproduced", None),
        ("fixed", 0, "not-reproduced", None),
        ("other-assertion", 3, "different-failure", None),
        ("unsupported", 4, "inconclusive", "failed before, now skips: No supported"),
        ("xfail", 4, "inconclusive", "XFAIL"),
        ("removed", 4, "inconclusive", "not found"),
        ("build-break", 4, "inconclusive", "the build broke here first"),
        ("form-2024", 1, "reproduced", None),
    ],
)
def test_verdict_at_another_commit(user, world, tag, status, verdict, reason):
    result = user.json(
        "replay", user.recipe(), "--rev", tag, "--yes", env=world.level_zero(IRIS), status=status
    )
    assert result["verdict"] == verdict
    assert reason in result["reason"] if reason else result["reason"] is None
    assert differences(result)["commit"]["local"] == world.sha(tag)


def test_a_different_failure_shows_both(user):
    out = user.run("replay", user.recipe(), "--rev", "other-assertion", "--yes", status=3).out
    assert "Seen[I] == I" in out and "Seen[0] == 1" in out


def test_the_same_check_on_another_line_is_another_failure(user, world, home):
    subprocess.run(["git", "clone", "-q", world.clone, home / "clone"], check=True)
    path = home / "clone/sycl/test-e2e" / FILL
    path.write_text(
        path.read_text().replace(
            "    assert(Seen[0] == 0);", "    const int I = 1;\n    assert(Seen[I] == I);"
        )
    )
    git(home / "clone", "commit", "--quiet", "--all", "--message", "Check twice")

    def at_twin(recipe):
        recipe["source"]["commit"] = git(home / "clone", "rev-parse", "HEAD")
        recipe["failures"][0]["place"] = "fill_order.cpp:13"

    result = user.json(
        "replay",
        user.edit(user.recipe(), at_twin),
        "--source",
        "clone",
        "--yes",
        "--toolchain",
        world.build() / "toolchain",
        status=3,
    )
    assert "another line" in result["reason"]


def test_a_filter_that_matches_nothing(user):
    result = user.json("replay", user.recipe(), "--test", "Queue/absent.cpp", status=4)
    assert "not found" in result["reason"] and result["runs"] == 0


def test_no_device(user, world):
    assert "no device" in user.json("replay", user.recipe(), env=world.opencl(), status=4)["reason"]


def test_a_pass_without_the_failing_command_is_no_answer(user, world):
    recipe = user.recipe("level_zero_line")
    assert "did not run here" in user.json("replay", recipe, status=4)["reason"]
    user.run("replay", recipe, env=world.level_zero(UHD), status=1)


def test_several_tests_each_get_a_verdict(user):
    result = user.json("run", user.failed_job("range.cpp|iris_only"), status=1)
    assert {test["test"]: test["verdict"] for test in result["tests"]} == {
        "SYCL :: Basic/range.cpp": "reproduced",
        "SYCL :: Basic/iris_only.cpp": "not-reproduced",
    }


def test_a_name_alone_is_worded_as_unconfirmed(user):
    recipe = user.edit(
        user.recipe(), lambda r: r.update(failures=[{"test": "SYCL :: Basic/range.cpp"}])
    )
    assert "cause unconfirmed" in user.run("replay", recipe, status=1).out
    assert user.json("replay", recipe, status=1)["match"] == "name"


def test_exact_refuses_a_substitute(user, world):
    recipe = user.recipe("range.cpp")
    assert "--exact" in user.json("replay", recipe, "--exact", status=4)["reason"]
    user.run("replay", recipe, "--exact", env=world.level_zero(IRIS), status=1)


@pytest.mark.parametrize(
    "sample, reason",
    [
        ("runner-lost", "infrastructure"),
        ("no-device", "infrastructure"),
        ("passing-with-error-and-xfail", "names nothing to reproduce"),
    ],
)
def test_nothing_is_built_for_a_log_with_no_fault_in_the_code(user, sample, reason):
    log = Path(__file__).parent.parent / f"logs/{sample}.log"
    assert reason in user.json("run", log, status=4)["reason"]
    assert not user.github.requests and not (user.cache / "builds").exists()


def test_a_windows_log_says_what_cannot_be_matched(user):
    log = Path(__file__).parent.parent / "logs/leak-windows-crlf.log"
    assert (
        "substitute os: linux, where CI had windows"
        in user.run("run", log, "--rev", "broken", "--dry-run").out
    )


def test_the_plan_is_a_script_that_reproduces_the_failure(user, world, home):
    awkward = home / "it's a $dir"
    awkward.symlink_to(world.clone)
    recipe = user.recipe("range.cpp")
    asked = len(user.github.requests)
    plan = user.run(
        "replay",
        recipe,
        "--dry-run",
        "--from",
        "source",
        "--source",
        awkward,
        "--device",
        "opencl:cpu",
    ).out
    assert len(user.github.requests) == asked and not (user.cache / "builds").exists()
    done = subprocess.run(
        ["sh"], input=plan, env=user.environment, cwd=home, text=True, capture_output=True
    )
    assert "Assertion `sycl::range_of(8).last == 8' failed" in done.stdout, done.stderr
