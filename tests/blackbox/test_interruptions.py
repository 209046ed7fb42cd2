"""Kills, full disks, cut connections and rivals. Afterwards nothing is wrong, half-made or left
running."""

import json
import signal
import subprocess
import threading

import pytest

from harness.user import wait_until

RANGE = "range.cpp"


def assert_recovers(user, *command):
    wait_until(lambda: not user.processes(), 30)
    assert all(
        json.loads(path.read_text())["verdict"] == "reproduced"
        for path in user.results.glob("*/result.json")
    )
    assert user.json(*command, status=1)["match"] == "signature"


def killed_at(user, call, number, *command):
    """Runs cirepro until it makes a system call for the Nth time. False if it never did."""
    strace = [
        "strace",
        "-qq",
        "-o",
        "/dev/null",
        "-e",
        f"trace={call}",
        "-e",
        f"inject={call}:signal=KILL:when={number}",
    ]
    return (
        user.run(
            *command, prefix=strace, env={"ASAN_OPTIONS": "detect_leaks=0"}, status=None
        ).returncode
        == -signal.SIGKILL
    )


@pytest.mark.parametrize(
    "call, stride", [("rename,renameat,renameat2", 1), ("clone,clone3", 2), ("write", 9)]
)
def test_killed_at_each_step(user, call, stride):
    """Each rename publishes a download, an unpacked tree, a mark or a result; each clone starts
    a step."""
    command = ("run", user.failed_job(RANGE))
    kills = 0
    while killed_at(user, call, 1 + kills * stride, *command):
        assert_recovers(user, *command)
        subprocess.run(["rm", "-r", user.cache], check=True)
        kills += 1
    assert kills >= 4


def killed_while(user, program, *command):
    """Runs cirepro until a step shows. False if the step came and went between two looks."""
    victim = user.start(*command)
    wait_until(
        lambda: victim.poll() is not None
        or any(program in line for line in user.processes().values())
    )
    victim.kill()
    status = user.finish(victim, None).returncode
    assert status in (1, -signal.SIGKILL), victim.err
    return status != 1


@pytest.mark.parametrize(
    "program", ["read-tree", "configure.py", "cmake", "-o tools/sycl/CMakeFiles", "lit.py"]
)
def test_killed_during_a_source_build(user, program):
    command = ("replay", user.recipe(RANGE, expired=True))
    user.github.faults.append(("upload-pack", lambda _: bool(threading.Event().wait(0.1))))
    for _ in range(20):
        if killed_while(user, program, *command):
            break
        subprocess.run(["rm", "-r", user.cache], check=True)
    else:
        pytest.fail(f"{program} never ran")
    assert_recovers(user, *command)


@pytest.mark.parametrize("stop, status", [(signal.SIGINT, 130), (signal.SIGKILL, -9), (None, 4)])
def test_a_hanging_test_ends_with_all_its_children(user, stop, status):
    recipe = user.edit(
        user.recipe(RANGE), lambda r: r["failures"][0].update(test="SYCL :: Basic/hang.cpp")
    )
    process = user.start("replay", recipe, *([] if stop else ["--timeout", "4s"]))
    wait_until(
        lambda: sum(
            line.strip().endswith("hang.cpp.tmp.out") and " " not in line.strip()
            for line in user.processes().values()
        )
        == 2
    )
    if stop:
        process.send_signal(stop)
    user.finish(process, status)
    wait_until(lambda: not user.processes(), 0 if status > 0 else 30)


def test_a_timeout_is_reproduced_with_cis_limit(user):
    result = user.json("run", user.failed_job("hang.cpp", params=("--timeout", "3")), status=1)
    assert result["match"] == "status" and not user.processes()


@pytest.mark.parametrize("kilobytes", [4, 40, 100, 300, 700, 1200])
def test_a_full_disk(user, home, kilobytes):
    """The disk is a small tmpfs in a mount namespace. What was left on it is kept for the next
    run."""
    command = ("run", user.failed_job(RANGE))
    (home / ".cache").mkdir()
    script = (
        f"mount -t tmpfs -o size={kilobytes}k none .cache "
        '&& "$@"; status=$?; cp -a .cache left; exit $status'
    )
    done = user.run(
        *command,
        prefix=["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"],
        status=None,
    )
    assert done.returncode in (1, 4, 5), done.err
    assert kilobytes > 100 or done.returncode == 5
    (home / ".cache").rmdir()
    (home / "left").rename(home / ".cache")
    subprocess.run(["rm", "-rf", user.results], check=True)
    assert_recovers(user, *command)


def test_a_result_that_cannot_be_written_is_an_error(user):
    recipe = user.recipe(RANGE)
    with open("/dev/full", "w") as full:
        assert "cannot write" in user.run("replay", recipe, stdout=full, status=5).err
    user.run("replay", recipe, "-o", "recipe.yaml/result.json", status=5)


@pytest.mark.parametrize("what", ["/jobs/", "/artifacts/"])
@pytest.mark.parametrize("stall", [0, 5])
def test_a_cut_or_stalled_connection(user, what, stall):
    command = ("run", user.failed_job(RANGE))

    def cut(request):
        request.send(200, user.github.blobs[request.path.split("?")[0]][:900], length=10**6)
        threading.Event().wait(stall)

    user.github.storage.faults.append((what, cut))
    assert (
        user.json(*command, env={"CIREPRO_NETWORK_TIMEOUT": "1"}, status=5)["error"]["code"]
        == "network"
    )
    user.github.storage.faults.clear()
    assert_recovers(user, *command)


def test_a_cut_fetch(user):
    command = ("run", user.failed_job(RANGE))
    user.github.faults.append(
        (
            "git-upload-pack$",
            lambda request: request.command == "POST" and request.send(200, b"0008", length=999),
        )
    )
    assert "--source" in user.json(*command, status=5)["error"]["message"]
    user.github.faults.clear()
    assert_recovers(user, *command)


@pytest.mark.parametrize("expired", [False, True])
def test_several_at_once_on_one_cache(user, expired):
    url = user.failed_job(RANGE, expired=expired)
    rivals = [
        (user.start("run", url, "--yes", *options), status)
        for options, status in (([], 1), (["--rev", "fixed"], 0), ([], 1))
    ]
    for process, status in rivals:
        user.finish(process, status)
