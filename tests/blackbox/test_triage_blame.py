"""Which runs triage asks, before it blames a change or clears it."""

import pytest

from blackbox.past import JOB, NIGHTLY, PRE_COMMIT, TEST, Past, e2e_log, triage

CHECK = "Seen[I] == I"
UR_JOB, UR_WORKFLOW = "Adapters (L0) / Build & CTS", 14


@pytest.fixture
def past(user):
    return Past(user.github)


def test_a_known_flake_stays_known_after_a_green_re_run(user, past):
    past.add(".F..F.")
    url = past.add_pull_request(name="GEN12", workflow=PRE_COMMIT)
    past.add_job(past.runs[-1], e2e_log({TEST: "PASS"}), "GEN12", attempt=2)
    failure = triage(user, url)
    assert (failure["status"], failure["suspect"], failure["seen"]) == ("flaky", False, 2)
    assert user.json("inspect", url.split("/job/")[0])["url"] == url


def test_a_green_re_run_alone_clears_nobody(user, past):
    url = past.add_pull_request()
    past.add_job(past.runs[-1], e2e_log({TEST: "PASS"}), attempt=2)
    failure = triage(user, url)
    assert failure["suspect"] and failure["reason"] == "it passed in another attempt at this commit"


@pytest.mark.parametrize(
    "later, status",
    [("FF", "broken"), ("SFFF..", "broken"), (".F.", "flaky"), ("..", "new"), ("..FF", "new")],
)
def test_later_runs_of_the_branch_can_clear_a_change(user, past, later, status):
    before = past.add("...")
    url = past.add_pull_request()
    after = past.add(later)
    failure = triage(user, url)
    assert (failure["status"], failure["suspect"]) == (status, status == "new"), failure["reason"]
    if status == "broken":
        assert (failure["last_good"], failure["first_bad"]) == (before[-1], after[later.index("F")])
    if status == "new":
        assert f"in {later.count('F')} of the branch's next {len(later)}" in failure["notes"][0]


def test_a_later_nightly_clears_a_job_that_only_pull_requests_have(user, past):
    past.add("..", "Nightly on GEN12", NIGHTLY)
    url = past.add_pull_request(workflow=PRE_COMMIT)
    past.add("F", "Nightly on GEN12", NIGHTLY)
    assert triage(user, url)["status"] == "broken"


def test_runs_that_have_the_change_do_not_clear_it(user, past):
    past.add("...")
    url = past.add_pull_request()
    past.add("FFF")
    past.merged_at = past.runs[4]["created_at"].replace(":00Z", ":02Z")
    for address in (url, f"{user.github.url}/intel/llvm/pull/7"):
        failure = triage(user, address)
        assert (failure["status"], failure["suspect"]) == ("new", True)
    user.github.faults.insert(0, (r"/pulls\?", lambda request: request.send(200, [])))
    assert triage(user, url)["suspect"]


def test_it_says_when_the_branch_has_been_mended_since(user, past):
    past.add(".FF")
    url = past.add_pull_request()
    (mended,) = past.add(".")
    failure = triage(user, url)
    assert failure["status"] == "broken" and mended[:12] in failure["notes"][0]


def test_an_unfinished_run_counts_for_its_finished_jobs(user, past):
    past.add("F", "Post-commit on GEN12")
    past.add_job(past.runs[-1], [], "Windows", conclusion="running", labels=["win"])
    assert triage(user, past.add_pull_request(workflow=PRE_COMMIT))["status"] == "broken"


def test_it_says_when_the_branch_has_not_finished_the_job(user, past):
    past.add("P..P")
    past.add_job(past.add_run(), [], "build", conclusion="running", labels=["build"])
    (note,) = triage(user, past.add_pull_request())["notes"]
    assert "not finished in the branch's last 2 runs" in note


@pytest.mark.parametrize(
    "newer, code", [("success", "unanswered"), ("running", "still-running"), ("skipped", None)]
)
def test_a_superseded_run_does_not_count(user, past, newer, code):
    past.add("..")
    past.add_pull_request()
    run = past.add_run(event="pull_request", branch="topic", commit=past.runs[-1]["head_sha"])
    run["conclusion"] = None if newer == "running" else newer
    for command in ("triage", "inspect"):
        answer = user.json(command, f"{user.github.url}/intel/llvm/pull/7", status=None)
        assert answer["error"]["code"] == code if code else answer["failures"][0]["test"] == TEST


@pytest.mark.parametrize("since", ["", ".."])
def test_a_job_is_followed_through_a_change_of_name(user, past, since):
    for letter in ".F..":
        past.add(letter, "e2e / GEN12 with Level Zero")
        past.add_job(past.runs[-1], e2e_log({TEST: "PASS"}), "e2e / GEN12 with OpenCL")
        past.add_job(past.runs[-1], e2e_log({TEST: "PASS"}), f"Arc {JOB}", labels=["arc"])
    past.add(since)
    failure = triage(user, past.add_pull_request())
    assert (failure["status"], failure["seen"], failure["runs"]) == ("flaky", 1, 4 + len(since))
    assert '"e2e / GEN12 with Level Zero" was read' in failure["notes"][0]


@pytest.mark.parametrize(
    "authors, story, status, suspect",
    [
        ("abcd", "....", "new", True),
        ("abcd", "..FF", "broken", False),
        ("abcd", "F.F.", "flaky", False),
        ("abbb", ".FFF", "unknown", True),
        ("abMM", "..FF", "new", True),
    ],
)
def test_a_job_that_no_branch_has_is_judged_by_other_people(
    user, past, authors, story, status, suspect
):
    """M is the author of the change in question, on another branch."""

    def add(author, branch, result):
        run = past.add_run(UR_WORKFLOW, "pull_request", branch, author=author)
        return past.add_job(run, e2e_log({TEST: result}), UR_JOB, labels=["UR_L0"])

    past.add("FF")
    for author, letter in zip(authors, story):
        add("fork" if author == "M" else author, "work", CHECK if letter == "F" else "PASS")
    failure = triage(user, past.url(add("fork", "topic", CHECK)), status=None)
    assert (failure["status"], failure["suspect"]) == (status, suspect), failure["reason"]
    assert failure["first_bad"] is None and "other people's" in failure["notes"][-1]
