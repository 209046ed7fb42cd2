"""What GitHub and the formats of archives really do."""

import gzip
import io
import re
import zipfile

import pytest

from harness.github import RUN, Server, tarball
from harness.user import FILL, differences
from harness.world import ARTIFACT, E2E_JOB

RANGE = "range.cpp"


def with_wrong_checksum(packed):
    return packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]


def first_test(job):
    return job["failures"][0]["test"]


def test_a_gzip_log_is_checked_whole(user, world):
    text = world.e2e(FILL).read_bytes()
    stored = gzip.compress(text, compresslevel=0)
    for damaged in (with_wrong_checksum(stored), stored.replace(b"Seen[I]", b"Seen[J]")):
        path = user.write("log.gz", damaged)
        assert "checksum" in user.run("inspect", path, status=2).err
        with open(path) as source:
            assert "checksum" in user.run("inspect", "-", stdin=source, status=2).err
    assert "cut short" in user.run("inspect", user.write("log.gz", stored[:-3]), status=2).err
    in_two = user.write("log.gz", gzip.compress(text[:900]) + gzip.compress(text[900:]))
    assert first_test(user.json("inspect", in_two)) == f"SYCL :: {FILL}"


def test_a_nightly_with_a_wrong_checksum_is_not_installed(user, world):
    packed = with_wrong_checksum(tarball(world.build() / "toolchain"))
    user.github.add_nightly("2025-03-11", world.sha("mended"), packed)
    done = user.run("replay", user.recipe(RANGE), "--from", "nightly", status=None)
    assert done.returncode in (2, 4) and "checksum" in done.out + done.err
    assert not list(user.cache.glob("toolchains/*/bin"))


def test_a_log_that_arrived_cut_short_is_fetched_again(user, world):
    url = user.github.add_job("e2e", world.e2e(FILL))
    ((name, whole),) = user.github.blobs.items()
    user.github.blobs[name] = whole[: whole.index(b"FAIL: SYCL")]
    assert user.json("inspect", url)["failures"] == []
    user.github.blobs[name] = whole
    for _ in range(2):
        assert first_test(user.json("inspect", url)) == f"SYCL :: {FILL}"
    assert user.github.count("/logs") == 2


@pytest.mark.parametrize("language", ["C", "C.UTF-8"])
def test_jobs_with_non_ascii_names_stay_apart(user, world, language):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, test in (("0_Arc™ A770.txt", FILL), ("1_Iris® Xe.txt", RANGE)):
            archive.writestr(name, re.sub(".*Complete job name.*", "", world.e2e(test).read_text()))
    path = user.write("logs.zip", packed.getvalue())
    error = user.json("inspect", path, status=2, env={"LANG": language})["error"]
    assert "Arc™ A770" in error["message"] and "Iris® Xe" in error["message"]
    job = user.json("inspect", path, "--job", "Iris", env={"LANG": language})
    assert first_test(job) == "SYCL :: Basic/range.cpp"


def redirect(request, to):
    request.send(301, headers={"Location": to})


def test_the_token_follows_a_renamed_repository(user):
    user.github.faults.append(
        ("/repos/old/", lambda request: redirect(request, request.path.replace("/old/", "/intel/")))
    )
    job = user.json("inspect", user.failed_job().replace("/intel/", "/old/"))
    assert first_test(job) == f"SYCL :: {FILL}"
    assert not any("Authorization" in headers for _, headers in user.github.storage.requests)


def test_the_token_does_not_come_back_by_way_of_another_server(user):
    detour = Server(lambda request: redirect(request, f"{user.github.url}/back"))
    user.github.faults.append(("/logs", lambda request: redirect(request, detour.url)))
    user.run("inspect", user.failed_job(), status=2)
    assert [
        "Authorization" in headers
        for path, headers in detour.requests + user.github.requests
        if path in ("/", "/back")
    ] == [False, False]
    detour.stop()


@pytest.mark.parametrize("commit", ["abc1234", "abcd" * 10])
def test_an_unknown_commit(user, commit):
    answer = {"message": f"No commit found for SHA: {commit}"}
    user.github.faults.append(("/commits/", lambda request: request.send(422, answer)))
    error = user.json("inspect", f"{user.github.url}/intel/llvm/commit/{commit}", status=2)["error"]
    assert error["code"] == "not-found" and f"no commit '{commit}'" in error["message"]


def test_an_artifact_that_expires_after_it_was_listed(user):
    user.github.faults.append(("/zip", lambda request: request.send(410, {"message": "Gone"})))
    reason = user.json("replay", user.recipe(RANGE), "--from", "artifact", status=4)["reason"]
    assert re.search("artifact '.*' has expired", reason) and "90 days" not in reason


def test_the_artifact_is_that_of_the_attempt(user, world):
    def fetched(url):
        user.run("recipe", url, "-o", f"{url[-1]}.yaml")
        user.github.requests.clear()
        result = user.json("replay", f"{url[-1]}.yaml", "--from", "artifact", status=None)
        paths = " ".join(path for path, _ in user.github.requests)
        return re.findall(r"artifacts/(\d)/zip", paths), result["reason"]

    user.github.add_artifact(ARTIFACT, (world.build() / "artifact.zip").read_bytes(), attempt=2)
    first = user.failed_job(RANGE)
    second, third = (user.github.add_job(E2E_JOB, world.e2e(RANGE), attempt=n) for n in (2, 3))
    of_first = user.github.artifacts.pop()
    assert "was replaced" in fetched(first)[1]
    user.github.artifacts.append(of_first)
    assert [fetched(url)[0] for url in (first, second, third)] == [["2"], ["1"], ["1"]]


def test_a_secondary_rate_limit_doubles_the_wait(user):
    def answer(request):
        return user.github.count("/logs") <= 2 and request.send(403, {}, {"retry-after": "1"})

    user.github.faults.append(("/logs", answer))
    assert re.findall(r"waiting (\d+) s", user.run("inspect", user.failed_job()).err) == ["1", "2"]


def test_nightlies_are_found_in_any_order(user, world):
    packed = tarball(world.build() / "toolchain")
    for date in ("2025-03-11", "2021-01-01", "2025-03-20", "2020-01-01", "2025-03-25"):
        user.github.add_nightly(date, world.sha("mended"), packed)
    result = user.json("replay", user.recipe(RANGE), "--from", "nightly", status=None)
    assert differences(result)["toolchain"]["local"].startswith("nightly-2025-03-11")


def test_a_job_that_appears_on_two_pages_is_one_job(user, world):
    user.github.add_job("lint", world.plain("", "true"), "success")
    user.github.add_job("e2e", world.e2e(FILL))
    user.github.jobs.append(user.github.jobs[-1])
    job = user.json("inspect", f"{user.github.url}/intel/llvm/actions/runs/{RUN}")
    assert first_test(job) == f"SYCL :: {FILL}"
