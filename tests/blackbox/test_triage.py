"""Is it my change? The answer comes from earlier runs, and nothing is built."""

import json
import os
import re
import shlex
import subprocess
import time

import pytest
import yaml

from blackbox.past import (
    JOB,
    NIGHTLY,
    PRE_COMMIT,
    TEST,
    Past,
    add_hundred_runs,
    e2e_log,
    failure_block,
    triage,
)
from harness.user import PROGRAM
from harness.world import ROOT

CHECK = "Seen[I] == I"


@pytest.fixture
def past(user):
    return Past(user.github)


@pytest.mark.parametrize(
    "story, status, seen, runs",
    [
        ("......", "new", 0, 6),
        ("..O.OO", "new", 0, 6),
        ("...FFF", "broken", 3, 6),
        ("..FUSF", "broken", 2, 4),
        ("FFFF", "broken", 4, 4),
        (".F..F.", "flaky", 2, 6),
        ("...R..", "flaky", 1, 6),
        ("UUUUUUU...", "new", 0, 3),
        ("...UUUUUUU", "new", 0, 3),
        ("U...UFF", "broken", 2, 5),
        ("UUUU", "unknown", 0, 0),
        ("SSS", "unknown", 0, 0),
        ("", "unknown", 0, 0),
        ("..X..", "unknown", 0, 4),
        (".FFFF...", "unknown", 4, 8),
        ("X" + "." * 20, "new", 0, 20),
        ("XXF", "unknown", 1, 1),
        (".F.F.F.FFF", "flaky", 6, 10),
        (".F" + "." * 18 + "FFF", "broken", 4, 23),
        (".FFFF..F", "broken", 5, 8),
        (".FF..FF", "broken", 4, 7),
        (".FV..F", "broken", 2, 6),
        (".FFF..FFF..", "unknown", 6, 11),
        (".FV..FV.", "unknown", 2, 8),
        (".FV..F..", "flaky", 2, 8),
        (".FF.FF.FF.", "flaky", 6, 10),
    ],
)
def test_the_status_follows_the_history(user, past, story, status, seen, runs):
    past.add(story)
    failure = triage(user, past.add_pull_request(), status=4 if status == "unknown" else 0)
    assert (failure["test"], failure["status"]) == (TEST, status), failure["reason"]
    assert (failure["seen"], failure["runs"]) == (seen, runs)


def test_a_break_has_its_range_and_a_command_that_runs(user, past):
    commits = past.add("...UFFF")
    failure = triage(user, past.add_pull_request())
    assert (failure["last_good"], failure["first_bad"]) == (commits[2], commits[4])
    assert failure["bisect"].endswith(f" --good {commits[2]} --bad {commits[4]}")
    words = shlex.split(failure["bisect"])
    assert words[:5] == ["cirepro", "bisect", failure["url"], "--test", TEST]


def test_only_earlier_runs_of_the_branch_itself_count(user, past):
    commits = past.add("..")
    past.add_job(past.add_run(event="pull_request"), e2e_log({TEST: CHECK}))  # a fork's `sycl`
    past.add_job(past.add_run(branch="sycl-rel-6_2"), e2e_log({TEST: CHECK}))
    past.add("F", name="another job")
    commits += past.add("F")
    url = past.url(past.jobs[-1])
    past.add("FFF")
    failure = triage(user, url)
    assert (failure["status"], failure["runs"]) == ("new", 2)
    assert (failure["last_good"], failure["first_bad"]) == (commits[1], commits[2])
    assert triage(user, url, "--branch", "sycl-rel-6_2")["seen"] == 1
    assert triage(user, url, "--history", "3")["runs"] < 3


def test_a_failure_that_went_on_a_second_attempt_is_flaky(user, past):
    past.add("...R")
    run = f"{user.github.url}/intel/llvm/actions/runs/{past.runs[-1]['id']}"
    for url in (past.url(past.jobs[-2]), run, f"{run}/attempts/1"):
        failure = triage(user, url)
        assert failure["status"] == "flaky" and "another attempt" in failure["reason"]


def test_a_job_that_was_not_run_again_is_one_job(user, past):
    """GitHub lists it under a new id in the later attempt, and with its old start."""
    past.add("..")
    url = past.add_pull_request()
    started = past.jobs[-1]["started_at"]
    past.add_job(past.runs[-1], e2e_log({TEST: CHECK}), attempt=2, started_at=started)
    assert triage(user, url.split("/job/")[0])["url"] == url


def test_a_pull_request_is_judged_by_its_own_base(user, past):
    past.add("FFF")
    past.add_job(past.add_run(branch="sycl-rel-6_2"), e2e_log({TEST: "PASS"}))
    past.base = "sycl-rel-6_2"
    for url in (past.add_pull_request(), f"{user.github.url}/intel/llvm/pull/7"):
        assert triage(user, url)["status"] == "new"


def test_a_pull_request_gets_all_its_failures_and_one_last_line(user, past):
    mine, flake = "SYCL :: Basic/mine.cpp", "SYCL :: Basic/flake.cpp"
    for old, racy in zip(["PASS", "PASS", CHECK, CHECK], ["PASS", "Done", "PASS", "PASS"]):
        past.add_job(past.add_run(), e2e_log({TEST: old, flake: racy, mine: "PASS"}))
    past.add_pull_request({TEST: CHECK, flake: "Done", mine: "Mine"})
    lost = ["##[error]The self-hosted runner: a lost communication with the server."]
    past.add_job(past.runs[-1], lost, "e2e-win")
    url = f"{user.github.url}/intel/llvm/pull/7"
    out = user.run("triage", url, "--markdown", "comment.md", "-o", "triage.json").out
    failures = json.loads((user.home / "triage.json").read_text())["failures"]
    assert {failure["test"]: failure["status"] for failure in failures} == {
        TEST: "broken",
        flake: "flaky",
        mine: "new",
        None: "infrastructure",
    }
    assert out.splitlines()[-1] == f"May be this change's: {mine}" and "1 of 4" in out
    assert (user.home / "comment.md").read_text().endswith(f"May be this change's: `{mine}`\n")
    assert user.run("triage", url, "--test", "flake.cpp").out.endswith("points to this change.\n")
    assert triage(user, url, "--job", "win")["status"] == "infrastructure"
    user.run("triage", url, "--job", "mac", status=2)
    user.run("triage", url, "--test", "absent.cpp", status=2)


def test_a_job_that_only_pull_requests_have_is_judged_by_related_jobs(user, past):
    """Upstream's pre-commit workflow never runs on the branch, and names its jobs otherwise."""
    for _ in range(3):
        past.add(".")
        past.add("F", "Arc", labels=("Linux", "arc"))
        past.add(".", "OpenCL on GEN12", NIGHTLY, devices="opencl:gpu")
    url = past.add_pull_request(name="E2E / GEN 12 Integrated", workflow=PRE_COMMIT)
    failure = triage(user, url)
    assert (failure["status"], failure["runs"]) == ("new", 3) and JOB in failure["notes"][0]

    for _ in range(3):
        past.add("F", "Level Zero on GEN12", NIGHTLY)
        past.add(".")
    url = past.add_pull_request(name="E2E / GEN 12 Integrated", workflow=PRE_COMMIT)
    assert triage(user, url)["status"] == "broken"


def test_a_pass_on_another_backend_says_nothing(user, past):
    past.add("...", devices="opencl:gpu")
    assert triage(user, past.add_pull_request(), status=4)["runs"] == 0


def test_a_suite_that_only_counts_its_passes(user, past):
    for size in ("2 of 90", "90", "90"):
        past.add_job(past.add_run(), [f"-- Testing: {size} tests, 8 workers --", "  Passed: 2"])
    failure = triage(user, past.add_pull_request())
    assert (failure["status"], failure["runs"]) == ("new", 2)
    assert "taken to have run" in failure["notes"][0]


@pytest.mark.parametrize(
    "earlier, status",
    [
        (["Failed Tests (1):", f"  {TEST}", "##[error]exit code 1."], "unknown"),
        (["Expectedly Failed Tests (1):", f"  {TEST}", "", "  Passed: 9"], "unknown"),
        (["Unsupported Tests (1):", f"  {TEST}", "", "  Passed: 9"], "unknown"),
        (["Passed Tests (1):", f"  {TEST}", "", "  Passed: 1"], "new"),
        (["PASS: Clang :: a.c (1 of 1)", "  Passed: 1"], "unknown"),
    ],
)
def test_a_name_in_a_list_says_only_so_much(user, past, earlier, status):
    past.add_job(past.add_run(), earlier)
    assert triage(user, past.add_pull_request(), status=None)["status"] == status


@pytest.mark.parametrize(
    "passing, failing",
    [
        (
            ["[ RUN      ] Queue.Fill", "[       OK ] Queue.Fill (1 ms)"],
            ["[ RUN      ] Queue.Fill", "a.cpp:3: Failure", "[  FAILED  ] Queue.Fill (1 ms)"],
        ),
        (
            ["Test project /b", "1/1 Test #1: fill ...   Passed    0.01 sec"],
            ["Test project /b", "1/1 Test #1: fill ...***Exception: SegFault  0.01 sec"],
        ),
    ],
)
def test_googletest_and_ctest_have_a_history_too(user, past, passing, failing):
    past.add_job(past.add_run(), passing)
    for _ in range(2):
        job = past.add_job(past.add_run(), [*failing, "##[error]exit code 1."])
    failure = triage(user, past.url(job))
    assert (failure["status"], failure["last_good"]) == ("broken", past.runs[0]["head_sha"])


def test_a_broken_build_is_one_failure_whichever_file_meets_it(user, past):
    def broken(target):
        error = "/src/sycl/queue.hpp:7:3: error: use of undeclared identifier 'Event'"
        return [f"FAILED: {target}.o", f"clang++ -c {target}", error, "##[error]exit code 1."]

    past.add_job(past.add_run(), ["[9/9] Linking"])
    for target in ("a.cpp", "b.cpp", "c.cpp"):
        job = past.add_job(past.add_run(), broken(target))
    failure = triage(user, past.url(job))
    assert (failure["status"], failure["last_good"]) == ("broken", past.runs[0]["head_sha"])


def test_it_says_when_a_failure_keeps_to_one_runner_and_gpu(user, past):
    for letter in "F.F.F":
        past.add(letter)
        past.add("..", runner="gen12-b", gpu="Intel(R) UHD Graphics 770")
    notes = " ".join(triage(user, past.add_pull_request())["notes"])
    assert "runner gen12-a" in notes and "GPU Intel(R) Iris(R) Xe" in notes


@pytest.mark.parametrize("story", ["FFF", "..F..F."])
def test_it_says_when_a_failure_came_with_a_driver(user, past, story):
    past.add("....")
    past.add(story.lstrip("."), driver="1.6.31294")
    notes = triage(user, past.add_pull_request(driver="1.6.31294"))["notes"]
    assert notes == ["It began when the driver changed from 1.3.28717 to 1.6.31294"]


def test_issues_with_the_same_failure_come_first_and_stay_text(user, past):
    def pasted(check):
        return "Seen in CI:\n```\n" + "\n".join(failure_block(TEST, check, 99)) + "\n```\n"

    title = "fill_order <img src=x> | @someone `` [a](b)\x1b]0;x\x07\n# fails"
    past.issues = [
        {"number": 30, "state": "open", "title": "Other", "body": pasted("Sum == 45")},
        {"number": 40, "state": "open", "title": "Queue/fill_order_2.cpp", "body": None},
        {"number": 10, "state": "closed", "title": title, "body": pasted(CHECK)},
        {"number": 20, "state": "closed", "title": "Queue/fill_order.cpp hangs", "body": None},
    ]
    past.add("..")
    url = past.add_pull_request()
    issues = triage(user, url)["issues"]
    assert [issue["number"] for issue in issues] == [10, 30, 20]
    assert issues[0]["url"] == f"{user.github.url}/intel/llvm/issues/10"
    assert "\x1b" not in user.run("triage", url).out
    comment = user.run("triage", url, "--markdown", "-").out
    prose = re.sub(r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)", "", comment)
    assert "<img" in comment and not re.search(r"<|@|\x1b|\[a\]|# fails", prose)


def test_it_is_cheap_and_fetches_no_log_twice(user, past):
    url = add_hundred_runs(past)
    cold = triage(user, url)
    assert (cold["status"], cold["seen"], cold["runs"]) == ("flaky", 10, 100)
    assert user.github.storage.count("") <= 11 + 3 and past.requests() <= 130

    subprocess.run(["rm", "-r", user.cache / "logs"], check=True)
    assert triage(user, url) == cold and user.github.count("/logs") == 0 and past.requests() <= 10
    past.statuses.clear()
    assert triage(user, url) == cold and set(past.statuses) == {304}


def test_a_rate_limit_never_makes_a_failure_new(user, past):
    past.add("F" + "." * 20)
    url = past.add_pull_request()
    past.allowance = 12
    answer = user.json("triage", url, status=4)
    assert answer["failures"][0]["status"] == "unknown" and "rate limit" in answer["cut_short"]
    past.allowance = 1000
    assert triage(user, url)["status"] == "flaky"


def test_a_rate_limit_leaves_the_answer_that_was_already_read(user, past):
    commits = past.add("F" + "." * 20 + "FFF")
    past.allowance = 18
    out = user.run("triage", past.add_pull_request()).out
    assert out.startswith("BROKEN") and commits[20] in out and "cut short" in out


def test_the_budget_ends_the_reading(user, past):
    past.add("F..")
    url = past.add_pull_request()
    user.github.faults.insert(0, (r"/workflows/", lambda _: time.sleep(0.3) or False))
    answer = user.json("triage", url, "--budget", "0.2", status=4)
    assert "--budget" in answer["cut_short"] and user.github.count("/logs") == 1


@pytest.mark.parametrize("status, words", [(410, "expired"), (404, "no log")])
def test_a_job_without_its_log_is_unknown(user, past, status, words):
    url = past.add_pull_request()
    past.gone[past.jobs[-1]["id"]] = status
    assert words in triage(user, url, status=4)["reason"]


def test_it_needs_a_token_and_a_failure(user, past):
    past.add(".F")
    done = user.run("triage", past.url(past.jobs[1]), env={"GITHUB_TOKEN": None}, status=2)
    assert "GITHUB_TOKEN" in done.err
    assert "no job failed" in user.run("triage", past.url(past.jobs[0]), status=4).err


def test_a_saved_log(user, past):
    past.add("." * 20 + "F" * 10)
    log = user.write("job.log", user.github.blobs[f"/jobs/{past.jobs[-1]['id']}"])
    assert triage(user, log)["status"] == "broken"
    paste = user.write("paste.txt", "\n".join(failure_block(TEST)))
    assert "job's URL" in triage(user, paste, status=4)["reason"]


def test_an_edited_recipe_is_kept(user, past):
    def origins():
        paths = sorted((user.home / "out").iterdir(), key=lambda path: len(path.name))
        return [yaml.safe_load(path.read_text())["origin"] for path in paths]

    past.add("..")
    first, second = past.add_pull_request(), past.add_pull_request()
    for url in (first, second):
        user.run("triage", url, "--recipes", "out")
    assert origins() == [second]
    (recipe,) = (user.home / "out").iterdir()
    recipe.write_text(edited := recipe.read_text() + "# mine\n")
    for _ in range(2):
        assert "has been edited" in user.run("triage", first, "--recipes", "out").err
    assert recipe.read_text() == edited and origins() == [second, first]


def run_script(user, script, **variables):
    environment = user.environment | variables
    environment["PATH"] = f"{os.path.dirname(PROGRAM)}:{environment['PATH']}"
    command = ["bash", "-e", "-c", script]
    subprocess.run(command, env=environment, cwd=user.home, check=True)


def workflow_in_the_manual():
    page = (ROOT / "man/cirepro-triage.7").read_text()
    text = re.search(r"(?s)\.Bd -literal[^\n]*\n(name: .*?)\.Ed", page)[1]
    return yaml.safe_load(text.replace("\\e", "\\"))


def run_steps(user, steps, run_url=None):
    values = {
        "${{ github.token }}": user.environment["GITHUB_TOKEN"],
        "${{ github.event.workflow_run.html_url }}": run_url,
    }
    for step in steps:
        if "run" in step:
            variables = {name: values[value] for name, value in step["env"].items()}
            run_script(
                user,
                step["run"],
                CI="true",
                GITHUB_ACTIONS="true",
                GITHUB_REPOSITORY="intel/llvm",
                GITHUB_STEP_SUMMARY=str(user.home / "summary.md"),
                **{"GITHUB_TOKEN": "", **variables},
            )


@pytest.mark.parametrize("story, status", [("..FF", "broken"), ("", "unknown")])
def test_the_workflow_in_the_manual(user, past, story, status):
    workflow = workflow_in_the_manual()
    needed = ("actions", "checks", "issues", "pull-requests")
    assert workflow["permissions"] == dict.fromkeys(needed, "read")
    steps = workflow["jobs"]["triage"]["steps"]
    past.add(story)
    run_url = past.add_pull_request().split("/job/")[0]
    past.allowance = 1000
    run_steps(user, steps, run_url)
    assert f"**{status}**" in (user.home / "summary.md").read_text()
    cached, attached = (step["with"]["path"] for step in steps if "uses" in step)
    assert list((user.home / cached.removeprefix("~/")).rglob("*.json"))
    (recipe,) = (user.home / attached).iterdir()
    assert yaml.safe_load(recipe.read_text())["failures"][0]["test"] == TEST


def test_the_workflow_in_the_manual_saves_its_cache_on_a_schedule(user, past):
    """A workflow_run job can only restore a cache."""
    jobs = workflow_in_the_manual()["jobs"]
    restore, save = (jobs[name]["steps"][0] for name in ("triage", "history"))
    assert (restore["uses"], save["uses"]) == ("actions/cache/restore@v4", "actions/cache@v4")
    assert restore["with"] == save["with"] and "'schedule'" in jobs["history"]["if"]

    past.add("..F..F")
    red = past.url(past.jobs[-1]).split("/job/")[0]
    user.write("bin/gh", f"#!/bin/sh\necho {red}\n").chmod(0o755)
    user.environment["PATH"] = f"{user.home}/bin:{user.environment['PATH']}"
    run_steps(user, jobs["history"]["steps"])
    subprocess.run(["rm", "-r", user.cache / "logs"], check=True)
    url = past.add_pull_request()
    past.requests()
    assert triage(user, url)["seen"] == 2 and user.github.count("/logs") == 1
