"""What triage could not read is unknown, and is never kept as if it had been read."""

import os
import threading
import time

import pytest

from blackbox.past import CANCELED, TEST, TIME_LIMIT, Past, e2e_log, triage
from harness.user import wait_until

CHECK = "Seen[I] == I"
DAMAGE = {
    "absent": lambda log: None,
    "empty": lambda log: b"",
    "cut short": lambda log: log[: log.index(b"FAIL: ")],
    "cut in the failure": lambda log: log[: log.index(b"Exit Code")],
    "a proxy's text": lambda log: b"Access denied by policy.\n",
    "a proxy's page": lambda log: b"<html>502 Bad Gateway</html>\n",
}


@pytest.fixture
def past(user):
    return Past(user.github)


def pull(user):
    return f"{user.github.url}/intel/llvm/pull/7"


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_red_log_may_hide_the_failure(user, past, damage):
    past.add(".F..")
    whole = past.replace_log(past.jobs[1], DAMAGE[damage])
    url = past.add_pull_request()
    failure = triage(user, url, status=4)
    assert failure["unread"] == 1 and "absent or cut short" in failure["reason"]
    past.replace_log(past.jobs[1], lambda _: whole)
    assert triage(user, url)["status"] == "flaky"


@pytest.mark.parametrize("damage", [name for name in DAMAGE if name != "a proxy's page"])
def test_a_damaged_log_of_the_job_itself_clears_nobody(user, past, damage):
    past.add("FFF")
    url = past.add_pull_request()
    whole = past.replace_log(past.jobs[-1], DAMAGE[damage])
    assert "May be this change's" in user.run("triage", url, status=4).out
    past.replace_log(past.jobs[-1], lambda _: whole)
    assert triage(user, url)["status"] == "broken"


def test_a_cut_log_counts_for_what_it_does_show(user, past):
    past.add("..F")
    past.replace_log(past.jobs[2], lambda log: log[: log.index(b"##[error]")])
    past.add_job(past.add_run(), e2e_log({TEST: "PASS", "SYCL :: b.cpp": "Other"}))
    past.replace_log(past.jobs[3], DAMAGE["cut short"])
    failure = triage(user, past.add_pull_request())
    assert (failure["seen"], failure["runs"], failure["unread"]) == (1, 4, 0)


def test_a_job_that_failed_in_its_set_up_has_a_whole_log(user, past):
    past.add("..")
    job = past.add_job(past.add_run(), ["##[error]Something unheard of"])
    past.replace_log(job, lambda log: log[: log.index(b"unheard of\n") + 11])
    assert triage(user, past.add_pull_request())["status"] == "new"


def test_a_related_job_with_a_damaged_log_outweighs_one_that_passed(user, past):
    past.add("F", "first")
    past.replace_log(past.jobs[0], DAMAGE["empty"])
    past.add("...", "second", workflow=14)
    url = past.add_pull_request(name="third", workflow=15)
    assert triage(user, url, status=4)["unread"] == 1


def test_an_answer_from_the_cache_during_a_rate_limit_says_so(user, past):
    past.add("..FF")
    url = past.add_pull_request()
    assert user.json("triage", url)["cut_short"] is None
    past.allowance = 0
    assert "rate limit" in user.json("triage", url)["cut_short"]
    assert "out of date" in user.run("inspect", url).err


@pytest.mark.parametrize("earlier, status", [("..", "new"), (".TT", "broken"), (".T.", "flaky")])
def test_a_job_that_hit_its_time_limit_has_a_history(user, past, earlier, status):
    for letter in earlier:
        past.add_timeout(past.add_run()) if letter == "T" else past.add(letter)
    past.add_job(past.add_run(), e2e_log({}), conclusion="cancelled")
    url = past.url(past.add_timeout(past.add_run(event="pull_request", branch="topic")))
    failure = triage(user, url)
    assert (failure["status"], failure["suspect"]) == (status, status == "new")
    assert (failure["failure"]["kind"], failure["runs"]) == ("timeout", len(earlier))
    assert [one["message"] for one in user.json("inspect", url)["failures"]] == [TIME_LIMIT]


def test_a_time_limit_is_not_left_out_beside_a_failure(user, past):
    past.add("FFF")
    past.add_pull_request()
    past.add_timeout(past.runs[-1], "slow", labels=["arc"])
    past.add_job(past.runs[-1], [], "sibling", conclusion="cancelled")
    out = user.run("triage", pull(user)).out
    assert out.endswith("May be this change's: slow\n") and "sibling" not in out
    user.run("triage", past.url(past.jobs[-2]), "--recipes", "out", "--issue", "bug.md", status=4)
    assert "maximum execution time" in (user.home / "bug.md").read_text()


def test_a_cancelled_job_is_unknown_until_its_cause_can_be_read(user, past):
    past.add("..")
    url = past.url(past.add_timeout(past.add_run(event="pull_request", branch="topic")))
    refusal = {"message": "Resource not accessible by integration"}
    user.github.faults.insert(0, ("/annotations", lambda request: request.send(403, refusal)))
    failure = triage(user, url, status=4)
    assert failure["suspect"] and refusal["message"] in failure["reason"]
    del user.github.faults[0]
    assert triage(user, url)["status"] == "new"


def test_each_way_of_being_stopped_has_its_answer(user, past):
    def reason(job):
        failure = triage(user, past.url(job))
        assert (failure["status"], failure["suspect"]) == ("infrastructure", False)
        return failure["reason"]

    assert "was cancelled" in reason(past.add_timeout(past.add_run(), message=CANCELED))
    waited = "The job has exceeded the maximum execution time while awaiting a runner for 24h0m0s"
    queued = past.add_timeout(past.add_run(), message=waited, runner_name="")
    past.replace_log(queued, DAMAGE["absent"])
    assert "no runner took" in reason(queued)
    past.add(".F")
    past.lose_runner(past.jobs[-1])
    assert "runner was lost" in reason(past.jobs[-1])
    assert "lost communication" in user.run("inspect", past.url(past.jobs[-1])).out
    assert triage(user, past.add_pull_request())["status"] == "new"


def test_a_run_that_waits_for_approval(user, past):
    past.add("FF")
    run = past.add_run(15, "pull_request", "topic")
    run["conclusion"] = "action_required"
    for command in ("triage", "inspect"):
        assert "maintainer's approval" in user.run(command, pull(user), status=4).err
    other = past.add_run(event="pull_request", branch="topic", commit=run["head_sha"])
    past.add_job(other, e2e_log({TEST: CHECK}))
    assert "'Workflow 15' waits for a maintainer" in user.run("triage", pull(user)).out


@pytest.mark.parametrize("conclusion", ["startup_failure", "failure"])
def test_a_run_that_could_not_start(user, past, conclusion):
    past.add("FF")
    run = past.add_run(15, "pull_request", "topic")
    run["conclusion"] = conclusion
    assert "could not start" in triage(user, pull(user), status=4)["reason"]
    assert "could not start" in user.run("inspect", pull(user), status=4).err
    other = past.add_run(event="pull_request", branch="topic", commit=run["head_sha"])
    past.add_job(other, e2e_log({TEST: CHECK}))
    assert user.run("triage", pull(user)).out.endswith("May be this change's: Workflow 15\n")


@pytest.mark.parametrize("seen_by", ["job", "pull request"])
def test_an_expired_run_is_read_from_the_cache(user, past, seen_by):
    never_read, url = past.add_pull_request(), past.add_pull_request()
    user.run("inspect", url if seen_by == "job" else pull(user))
    past.expire_runs()
    done = user.run("inspect", url)
    assert TEST in done.out and "has expired" in done.err
    answer = user.json("triage", url, status=4)
    assert answer["failures"][0]["test"] == TEST and "has expired" in answer["cut_short"]
    assert "90 days" in user.run("inspect", never_read, status=2).err
    assert "90 days" in user.run("triage", pull(user), status=4).err


@pytest.mark.parametrize("token", [{}, {"GITHUB_TOKEN": None}])
def test_the_reason_for_a_403_is_quoted(user, past, token):
    refusal = {"message": "Resource protected by organization SAML enforcement."}
    user.github.faults.insert(0, ("", lambda request: request.send(403, refusal)))
    assert refusal["message"] in user.run("triage", pull(user), env=token, status=2).err


@pytest.fixture
def stall(user):
    """Holds the requests that match until the test lets them go, or ends."""
    release = threading.Event()

    def start(pattern):
        user.github.faults.insert(0, (pattern, lambda _: release.wait() and False))
        return release

    yield start
    release.set()


@pytest.mark.parametrize("path", ["/workflows/", "jobs/38700000000/logs", "/search/", "/logs"])
def test_the_budget_ends_a_request_that_has_stalled(user, past, stall, path):
    """Without the budget, the request would end as a network error."""
    past.add("F..")
    url = past.add_pull_request()
    stall(path)
    done = user.run("triage", url, "--budget", "2", status=None)
    assert "--budget is spent" in done.out + done.err and done.returncode in (0, 4)


def test_pruning_spares_what_a_running_triage_uses(user, past, stall):
    past.add("F..")
    release = stall("/workflows/")
    running = user.start("triage", past.add_pull_request())
    wait_until(lambda: user.github.count("/workflows/"))
    assert user.json("cache", "prune", "--all")["removed"] == []
    release.set()
    assert user.finish(running, 0).out.startswith("FLAKY")
    removed = user.json("cache", "prune", "--all")["removed"]
    assert [entry["kind"] for entry in removed] == ["logs", "history"]


def test_pruning_spares_history_that_was_just_read(user, past):
    past.add("F..")
    url = past.add_pull_request()
    triage(user, url)
    for path in user.cache.rglob("*"):
        os.utime(path, (time.time() - 100 * 86400,) * 2)
    triage(user, url)
    assert user.json("cache", "prune")["removed"] == []
