"""The device matrix through a real sshd and a real one-node Slurm. `make test-cluster` gives
them a network of their own."""

import contextlib
import os
import signal
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from harness.user import PROGRAM, wait_until

pytestmark = pytest.mark.cluster
DEVICES = {"pthread": "not-reproduced", "Oclgrind": "reproduced", "llvmpipe": "reproduced"}


@contextlib.contextmanager
def daemon(*command, env=None):
    with subprocess.Popen(
        [*map(str, command)], env=env, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


class Cable:
    """Carries connections to a port, until they are cut."""

    def __init__(self, port):
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port, self.ends = self.listener.getsockname()[1], []
        threading.Thread(target=self.accept, args=(port,), daemon=True).start()

    def accept(self, port):
        while True:
            pair = [self.listener.accept()[0], socket.create_connection(("127.0.0.1", port))]
            self.ends += pair
            for ends in (pair, pair[::-1]):
                threading.Thread(target=self.carry, args=ends, daemon=True).start()

    @staticmethod
    def carry(source, sink):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def cut(self):
        for end in self.ends:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def recipe(user, world):
    return user.recipe("large_work_group", device="opencl:cpu", machine=world.opencl("oclgrind"))


@pytest.fixture
def cable(user, world, home):
    """The host `box`: it has three devices, a home of its own, and no token."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    for key in ("host_key", "user_key"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", home / key], check=True
        )
    user.write("box/bin/cirepro", f'#!/bin/sh\necho Welcome\nexec {PROGRAM} "$@"\n').chmod(0o755)
    remote = (
        user.environment
        | world.opencl("pocl", "oclgrind", "llvmpipe")
        | {"HOME": home / "box", "PATH": f"{home}/box/bin:/usr/bin"}
    )
    del remote["GITHUB_TOKEN"]
    config = user.write(
        "sshd_config",
        f"ListenAddress 127.0.0.1:{port}\nHostKey "
        f"{home}/host_key\nAuthorizedKeysFile {home}/user_key.pub\n"
        "StrictModes no\nPidFile none\nUsePAM no\nSetEnv "
        + " ".join(f"{name}={value}" for name, value in remote.items())
        + "\n",
    )
    link = Cable(port)
    user.write(
        "ssh_config",
        f"Host *\nHostName 127.0.0.1\nPort {link.port}\nIdentityFile "
        f"{home}/user_key\nIdentitiesOnly yes\n"
        f"UserKnownHostsFile {home}/known_hosts\nStrictHostKeyChecking accept-new\nLogLevel INFO\n",
    )
    user.write("bin/ssh", f'#!/bin/sh\nexec /usr/bin/ssh -F {home}/ssh_config "$@"\n').chmod(0o755)
    user.environment["PATH"] = f"{home}/bin:/usr/bin"
    os.makedirs("/run/sshd", exist_ok=True)
    with daemon("/usr/sbin/sshd", "-D", "-e", "-f", config):
        wait_until(lambda: listening(port))
        yield link


def by_device(matrix):
    return {cell["factors"]["device"].split(":")[1]: cell["verdict"] for cell in matrix["cells"]}


def test_ssh(user, cable, recipe):
    assert len(user.json("devices", "--host", "box")["devices"]) == 3
    matrix = user.json("matrix", recipe, "--host", "box")
    assert by_device(matrix) == DEVICES and not (user.cache / "builds").exists()
    assert all("/box/" in cell["directory"] for cell in matrix["cells"])


def test_a_lost_connection_loses_no_finished_cell(user, cable, recipe, home):
    command = ("matrix", recipe, "--host", "box", "--max-jobs", "1", "--json")
    matrix = user.start(*command)
    wait_until(
        lambda: len(list(home.glob("box/.local/state/cirepro/results/*/*-configure-tests.log")))
        == 2
    )
    cable.cut()
    user.finish(matrix, 0)
    assert (
        matrix.out.count('"reason": "the connection to box failed or was lost') == 2
        and "1 cell gave no result" in matrix.out
    )
    done = user.run(*command)
    assert (
        "resuming: 2 of 3" in done.err and "Oclgrind" in done.out and "inconclusive" not in done.out
    )


def test_a_remote_that_is_missing_or_incompatible(user, cable, recipe):
    assert (
        "not installed on box"
        in user.run("devices", "--host", "box", "--remote-cirepro", "absent", status=5).err
    )
    older = user.write(
        "older", f'#!/bin/sh\nsed \'s/"version": 1/"version": 2/\' | {PROGRAM} "$@"\n'
    )
    older.chmod(0o755)
    matrix = user.json("matrix", recipe, "--host", "local,box", "--remote-cirepro", older)
    assert (
        matrix["cells"][0]["verdict"] == "not-reproduced"
        and "incompatible" in matrix["cells"][1]["reason"]
    )
    assert "not a host" in user.run("devices", "--host=-oProxyCommand=true", status=2).err


def test_the_habits_of_a_login(user, cable, home):
    with open(home / "ssh_config", "a") as config:
        config.write("RemoteCommand tmux attach\nRequestTTY force\n")
    greeting = 'printf \'{\\n  "motd": 1\\n}\\nWelcome\''
    user.write("box/my bin/cirepro", f'#!/bin/sh\n{greeting}\nexec {PROGRAM} "$@"\n').chmod(0o755)
    listing = user.json("devices", "--host", "box", "--remote-cirepro", "~/my bin/cirepro")
    assert len(listing["devices"]) == 3


def test_a_remotes_error_is_shown_whole(user, cable, recipe):
    complaint = "echo 'fatal: unable to access' >&2; echo 'check the TLS version' >&2; exit 128"
    user.write(
        "box/bin/git",
        f'#!/bin/sh\ncase "$*" in *fetch*) {complaint};; esac\nexec /usr/bin/git "$@"\n',
    ).chmod(0o755)
    (cell,) = user.json("matrix", recipe, "--host", "box", "--device", "oclgrind", status=None)[
        "cells"
    ]
    assert cell["reason"].startswith("on box: cannot fetch intel/llvm")
    assert "unable to access" in cell["reason"] and "check the TLS version" in cell["reason"]


SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/slurm
SlurmdSpoolDir={home}/slurm
SlurmctldPidFile={home}/slurm/ctld.pid
SlurmdPidFile={home}/slurm/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
NodeName={host} NodeAddr=127.0.0.1 CPUs=64 RealMemory=200000 Features=grind
PartitionName=gpu Nodes=ALL Default=YES
"""


@pytest.fixture
def slurm(user, world, home):
    """Returns a function that runs one of Slurm's commands."""
    assert {name for _, name in socket.if_nameindex()} >= {
        "cluster0"
    }, "Slurm listens everywhere; use make test-cluster"
    (home / "slurm").mkdir()
    user.write("munge.key", os.urandom(128)).chmod(0o600)
    config = user.write(
        "slurm.conf", SLURM_CONF.format(host=socket.gethostname().split(".")[0], home=home)
    )
    user.environment |= world.opencl("pocl", "oclgrind", "llvmpipe") | {"SLURM_CONF": str(config)}
    own = {"PATH": "/usr/bin", "SLURM_CONF": str(config)}

    def ask(*command):
        return subprocess.run(command, env=own, text=True, capture_output=True).stdout.split()

    with daemon(
        "/usr/sbin/munged",
        "--foreground",
        "--force",
        *(
            f"--{name}={home}/munge.{suffix}"
            for name, suffix in (
                ("socket", "socket"),
                ("key-file", "key"),
                ("pid-file", "pid"),
                ("seed-file", "seed"),
            )
        ),
    ):
        wait_until(Path(home / "munge.socket").exists)
        with daemon("/usr/sbin/slurmctld", "-D", "-c", env=own), daemon(
            "/usr/sbin/slurmd", "-D", env=own
        ):
            wait_until(lambda: ask("sinfo", "-h", "-o", "%t") == ["idle"])
            yield ask


def test_slurm(user, slurm, recipe):
    assert (
        by_device(
            user.json("matrix", recipe, "--slurm", "--partition", "gpu", "--constraint", "grind")
        )
        == DEVICES
    )
    matrix = user.json(
        "matrix", recipe, "--vary", "slurm.constraint=grind,absent", "--device", "oclgrind"
    )
    assert (
        matrix["cells"][0]["verdict"] == "reproduced"
        and "Slurm refused the job" in matrix["cells"][1]["reason"]
    )


@pytest.mark.parametrize("state", ["100%j done", "back\\slash%j"])
def test_slurm_takes_any_path_and_grants_what_is_asked(user, slurm, recipe, home, state):
    user.write("own/cirepro", f'#!/bin/sh\nexec {PROGRAM} "$@"\n').chmod(0o755)
    matrix = user.json(
        *("matrix", recipe, "--slurm", "--device", "oclgrind"),
        *("--remote-cirepro", "~/own/cirepro"),
        env={"XDG_STATE_HOME": str(home / state)},
    )
    assert matrix["cells"][0]["verdict"] == "reproduced"
    assert slurm("squeue", "-h", "-t", "all", "-o", "%c %m %l") == ["16", "32G", "3:10:00"]


def test_slurm_jobs_are_capped_reported_when_killed_and_cancelled(user, slurm, recipe):
    matrix = user.start(
        "matrix",
        recipe,
        "--slurm",
        "--max-jobs",
        "2",
        "--test",
        "Basic/hang.cpp",
        "--vary",
        "env.SYCL_X=1,2,3",
    )
    wait_until(lambda: len(slurm("squeue", "-h", "-t", "running", "-o", "%i")) == 2)
    assert sorted(slurm("squeue", "-h", "-o", "%i")) == ["1", "2"]
    slurm("scancel", "1")
    while "inconclusive" not in (line := matrix.stderr.readline()):
        assert matrix.poll() is None
    assert "ended without a result" in line
    wait_until(lambda: "3" in slurm("squeue", "-h", "-o", "%i"))
    matrix.send_signal(signal.SIGINT)
    user.finish(matrix, 130)
    wait_until(lambda: not slurm("squeue", "-h") and not user.processes())
