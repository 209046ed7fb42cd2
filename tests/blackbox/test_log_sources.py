"""Every place that a log comes from, and every way that GitHub refuses."""

import gzip
import io
import subprocess
import time
import zipfile

import pytest

from harness.github import RUN, Server
from harness.user import FILL
from harness.world import BUILD_JOB, E2E_JOB

JOB = 38600000001


def assert_whole(job, world):
    assert (job["repository"], job["commit"], job["os"]) == (
        "intel/llvm",
        world.sha("broken"),
        "linux",
    )
    assert {"--shared-libs", "--no-assertions"} <= set(job["configure"]["args"])
    assert not any("/__w" in word for word in job["configure"]["args"])
    assert job["compiler"] == {
        "cc": "clang",
        "cxx": "clang++",
        "id": "Clang",
        "version": job["compiler"]["version"],
    }
    assert (job["device"]["backend"], job["device"]["driver"]) == ("level_zero", "1.3.28717")
    assert [(failure["test"], failure["kind"]) for failure in job["failures"]] == [
        (f"SYCL :: {FILL}", "assertion")
    ]


@pytest.mark.parametrize(
    "path",
    [
        f"intel/llvm/actions/runs/{RUN}/job/{JOB}?pr=7#step:17:15",
        f"intel/llvm/actions/runs/{RUN}",
        f"intel/llvm/actions/runs/{RUN}/attempts/1",
        f"intel/llvm/actions/runs/{RUN}/jobs/2",
        f"intel/llvm/runs/{JOB}?check_suite_focus=true",
        f"intel/llvm/pull/7/checks?check_run_id={JOB}",
        "intel/llvm/pull/7",
        "intel/llvm/pull/7/files",
        "intel/llvm/commit/SHA",
        "intel/llvm/commit/SHORT",
        f"intel/llvm/commit/SHA/checks/{JOB}/logs",
        f"api/repos/intel/llvm/actions/jobs/{JOB}/logs",
    ],
)
def test_every_github_address(user, world, path):
    user.failed_job()
    path = path.replace("SHA", world.sha("broken")).replace("SHORT", world.sha("broken")[:9])
    assert_whole(user.json("inspect", f"{user.github.url}/{path}"), world)


def test_the_build_is_found_across_pages_and_attempts(user, world):
    for number in range(3):
        user.github.add_job(f"other build {number}", world.plain("", "true"), "success")
    user.failed_job()
    user.github.add_job(E2E_JOB, world.e2e(FILL), attempt=2)
    assert_whole(user.json("inspect", f"{user.github.url}/intel/llvm/actions/runs/{RUN}"), world)
    assert user.github.count("page=3")


def test_several_failed_jobs_are_listed_for_a_choice(user, world):
    user.failed_job()
    user.github.add_job("e2e-lin / Arc", world.e2e("range.cpp"))
    url = f"{user.github.url}/intel/llvm/actions/runs/{RUN}"
    error = user.json("inspect", url, status=2)["error"]
    assert (
        error["code"] == "several-jobs"
        and FILL in error["message"]
        and "Basic/range.cpp" in error["message"]
    )
    assert_whole(user.json("inspect", url, "--job", "GEN12"), world)
    assert (
        "Basic/range.cpp"
        in user.in_terminal("inspect", url, answers="2\n").rsplit("assertion:", 1)[1]
    )


def test_files_archives_and_standard_input(user, world):
    test, build = world.e2e(FILL).read_bytes(), (world.build() / "job.log").read_bytes()
    user.write("build.log", build)
    packed = subprocess.run(["zstd", "-c"], input=test, capture_output=True, check=True).stdout
    for name, content in {
        "e2e.log": test,
        "e2e.log.gz": gzip.compress(test),
        "e2e.zst": packed,
    }.items():
        assert_whole(
            user.json("inspect", user.write(name, content), "--build-log", "build.log"), world
        )
    assert_whole(user.json("inspect", "-", "--build-log", "build.log", input=test.decode()), world)

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as run_logs:
        run_logs.writestr(f"0_{BUILD_JOB.replace('/', '_')}.txt", build)
        run_logs.writestr(f"1_{E2E_JOB.replace('/', '_')}.txt", test)
        run_logs.writestr(f"{E2E_JOB.replace('/', '_')}/system.txt", "Waiting for a runner\n")
    assert_whole(user.json("inspect", user.write("logs_1.zip", archive.getvalue())), world)
    by_gh = "".join(
        f"{name}\tUNKNOWN STEP\t{line}\n"
        for name, log in ((BUILD_JOB, build), (E2E_JOB, test))
        for line in log.decode().splitlines()
    )
    assert_whole(user.json("inspect", "-", input=by_gh), world)


def test_a_test_log_alone_says_which_option_supplies_the_rest(user, world):
    assert "--build-log" in user.run("inspect", world.e2e(FILL)).out


@pytest.mark.parametrize(
    "page, text",
    [
        ("/job/SYCL_CI/job/intel/12/display/redirect", "/job/SYCL_CI/job/intel/12/consoleText"),
        ("/api/v2/logs/5/raw", "/api/v2/logs/5/raw"),
    ],
)
def test_other_services_get_no_token(user, world, page, text):
    server = Server(
        lambda request: request.send(
            200 if request.path == text else 404, world.e2e(FILL).read_bytes()
        )
    )
    assert user.json("inspect", server.url + page)["failures"][0]["kind"] == "assertion"
    assert not any("Authorization" in headers for _, headers in server.requests)
    server.stop()


def test_a_proxy_is_used(user, world):
    unserved = Server(None)
    unserved.stop()
    proxy = Server(lambda request: request.send(200, world.e2e(FILL).read_bytes()))
    assert user.json("inspect", f"{unserved.url}/log.txt", env={"http_proxy": proxy.url})[
        "failures"
    ]
    assert proxy.requests[0][0] == f"{unserved.url}/log.txt"
    proxy.stop()


LIMITED = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": int(time.time()) + 7200}


@pytest.mark.parametrize(
    "env, answer, status, code, remedy",
    [
        ({"GITHUB_TOKEN": None}, None, 2, "no-token", "gh auth login"),
        ({"GITHUB_TOKEN": "stale"}, None, 2, "token-rejected", "GITHUB_TOKEN"),
        ({}, (410, {"message": "Server Error"}), 2, "expired", "re-run"),
        ({}, (403, {"message": "limit"}, LIMITED), 5, "rate-limit", "try again in"),
        ({}, (429, {}, {"retry-after": "0"}), 5, "rate-limit", "try again"),
        ({}, (200, b"<!DOCTYPE html>\n<html><title>Sign in</title>"), 2, "web-page", "raw log"),
    ],
)
def test_each_refusal_has_its_remedy(user, env, answer, status, code, remedy):
    if answer:
        user.github.faults.append(("/logs", lambda request: request.send(*answer)))
    error = user.json("inspect", user.failed_job(), env=env, status=status)["error"]
    assert error["code"] == code and remedy in error["message"]
    assert user.github.count("/logs") <= 3


def test_a_job_that_is_still_running(user, world):
    url = user.github.add_job(E2E_JOB, world.e2e(FILL), conclusion=None)
    assert user.json("inspect", url, status=2)["error"]["code"] == "still-running"


def test_a_brief_rate_limit_is_waited_out(user, world):
    user.github.faults.append(
        (
            "/logs",
            lambda request: user.github.count("/logs") == 1
            and request.send(403, {}, {"retry-after": "1"}),
        )
    )
    assert_whole(user.json("inspect", user.failed_job()), world)


def test_a_second_look_works_offline(user, world):
    url = user.failed_job()
    user.run("inspect", url)
    user.github.stop()
    assert_whole(user.json("inspect", url), world)
    assert user.json("inspect", url + "9", status=5)["error"]["code"] == "network"


def test_the_token_comes_from_gh_when_no_variable_has_one(user, world):
    user.write("bin/gh", f"#!/bin/sh\necho {user.environment['GITHUB_TOKEN']}\n").chmod(0o755)
    env = {"GITHUB_TOKEN": None, "PATH": f"{user.home}/bin:/usr/bin"}
    assert_whole(user.json("inspect", user.failed_job(), env=env), world)
