"""Texts and issues that link to a job."""

import pytest

from harness.github import Server
from harness.user import FILL

ISSUE = "intel/llvm/issues/7222"
PASTE = f"Fails since Monday:\n```\nFailed Tests (1):\n  SYCL :: {FILL}\n```\n"


def read(job):
    return job["commit"], [(failure["test"], failure["kind"]) for failure in job["failures"]]


def whole(world):
    return world.sha("broken"), [(f"SYCL :: {FILL}", "assertion")]


NAME_ONLY = (None, [(f"SYCL :: {FILL}", None)])


def serve(user, path, answer, status=200):
    user.github.faults.append((path, lambda request: request.send(status, answer)))


@pytest.mark.parametrize(
    "text",
    [
        PASTE + "See URL.",
        PASTE + "([log](URL?pr=7#step:17:15))",
        "Red again: <URL>",
        f"[16](URL#step:7:17)\nFAIL: SYCL :: {FILL} (1 of 9)\n",
        "URL\n```\na.out: a.cpp:3: int main(): Assertion `Seen[I] == I' failed.\n```",
    ],
    ids=range(5),
)
def test_a_link_to_a_job_is_followed(user, world, text):
    url = user.failed_job()
    job = user.json("inspect", "-", input=text.replace("URL", url))
    assert read(job) == whole(world) and job["url"] == url
    assert "--shared-libs" in job["configure"]["args"]


def test_the_text_serves_when_the_log_has_expired(user, world):
    url = user.failed_job()
    serve(user, "/logs", {"message": "Server Error"}, 410)
    job = user.json("inspect", "-", input=PASTE + url)
    assert read(job) == (world.sha("broken"), NAME_ONLY[1])
    assert (job["repository"], job["url"]) == ("intel/llvm", url)
    assert "has expired" in user.run("inspect", "-", input=PASTE + url).err
    assert user.json("inspect", "-", input=f"See {url}", status=2)["error"]["code"] == "expired"

    user.github.event = "pull_request"
    assert read(user.json("inspect", "-", input=PASTE + url)) == NAME_ONLY


def test_the_text_serves_without_a_token_or_a_network(user):
    text = PASTE + user.failed_job()
    job = user.json("inspect", "-", input=text, env={"GITHUB_TOKEN": None})
    assert read(job)[1] == NAME_ONLY[1]
    user.github.stop()
    assert read(user.json("inspect", "-", input=text + "9")) == NAME_ONLY


def test_jobs_that_passed_or_failed_otherwise_are_passed_over(user, world):
    green = user.github.add_job("green", world.plain("", "true"), "success")
    other = user.github.add_job("other", world.e2e("range.cpp"))
    assert read(user.json("inspect", "-", input=f"{PASTE}{green} {other}")) == NAME_ONLY
    text = f"{PASTE}{green} {other} {user.failed_job()}"
    assert read(user.json("inspect", "-", input=text)) == whole(world)


def test_only_a_job_on_the_configured_server_is_followed(user, world):
    url = user.failed_job()
    elsewhere = Server(lambda request: request.send(404))
    links = [url.replace(user.github.url, elsewhere.url), url.split("/job/")[0]]
    assert read(user.json("inspect", "-", input=PASTE + "\n".join(links))) == NAME_ONLY
    own_log = user.json("inspect", "-", input=world.e2e("range.cpp").read_text() + url)
    assert own_log["failures"][0]["test"] == "SYCL :: Basic/range.cpp"
    assert not elsewhere.requests and not user.github.requests
    elsewhere.stop()


def test_an_issue_is_a_log(user, world):
    issue = {"title": "A test fails", "body": PASTE.replace("\n", "\r\n"), "comments": 0}
    serve(user, "issues/7222$", issue)
    job = user.json("inspect", f"{user.github.url}/{ISSUE}")
    assert read(job) == NAME_ONLY
    assert (job["repository"], job["url"]) == ("intel/llvm", f"{user.github.url}/{ISSUE}")

    issue["body"] += user.failed_job()
    assert read(user.json("inspect", f"{user.github.url}/{ISSUE}")) == whole(world)


def test_an_issue_whose_comment_has_the_link(user, world):
    comment = {"id": 5, "body": f"Seen in {user.failed_job()}"}
    serve(user, "issues/7222$", {"title": f"SYCL :: {FILL} is flaky", "body": None, "comments": 1})
    serve(user, "issues/7222/comments", [comment])
    serve(user, "issues/comments/5$", comment)
    for fragment in ("", "#issuecomment-5"):
        assert read(user.json("inspect", f"{user.github.url}/{ISSUE}{fragment}")) == whole(world)


def test_an_issue_that_is_a_pull_request_or_is_missing(user, world):
    user.failed_job()
    serve(user, "issues/7$", {"title": "Fix", "pull_request": {}})
    assert read(user.json("inspect", f"{user.github.url}/intel/llvm/issues/7")) == whole(world)
    error = user.json("inspect", f"{user.github.url}/{ISSUE}", status=2)["error"]
    assert error["code"] == "not-found"


def test_a_link_to_a_run_is_offered(user):
    run = user.failed_job().split("/job/")[0]
    shown = user.run("inspect", "-", input=f"Red again: {run}/attempts/2").out
    assert f"pass that URL, {run}," in shown and "No failure" not in shown


def test_a_linked_job_outranks_the_commit_that_a_form_states(user, world):
    text = f"{PASTE}- DPC++ version: 0a1b2c3d\n"
    assert user.json("inspect", "-", input=text)["commit"] == "0a1b2c3d"
    assert read(user.json("inspect", "-", input=text + user.failed_job())) == whole(world)


def test_an_issues_label_names_the_backend(user):
    serve(user, "/issues/7222", {"body": PASTE, "comments": 0, "labels": [{"name": "hip"}]})
    issue = user.failed_job().split("intel/llvm")[0] + ISSUE
    assert user.json("inspect", issue)["device"]["backend"] == "hip"
