"""Installing, the package, and what the make targets install."""

import json
import os
import shutil
import subprocess

from harness.history import git
from harness.world import ROOT

NOBODY = 65534


def sh(script, directory):
    return subprocess.run(
        script,
        shell=True,
        cwd=directory,
        env={"PATH": "/usr/bin:/usr/sbin"},
        check=True,
        text=True,
        stdout=subprocess.PIPE,
    ).stdout


def files_under(directory):
    return {str(path.relative_to(directory)) for path in directory.rglob("*") if path.is_file()}


def test_install_from_a_clone_and_from_the_package(user, home):
    """The clone is of the work tree as it stands, so the test also works from the dist tarball."""

    def left_out(directory, names):
        return [".git", "build"] if directory == str(ROOT) else ["__pycache__"]

    shutil.copytree(ROOT, home / "origin", ignore=left_out)
    git(home / "origin", "init", "--quiet")
    git(home / "origin", "add", "--all")
    git(home / "origin", "commit", "--quiet", "--message", "All")
    git(home, "clone", "--quiet", f"file://{home}/origin", "checkout")
    checkout = home / "checkout"
    sh(
        (
            "make -s -j2 CFLAGS=-O0 && make -s install PREFIX=/opt/kit "
            f"DESTDIR='{home}/staged root' && make -s deb dist"
        ),
        checkout,
    )
    assert {
        "bin/cirepro",
        "share/cirepro/profiles/intel-llvm.yaml",
        "share/man/man1/cirepro.1",
        "share/man/man5/cirepro-recipe.5",
        "share/bash-completion/completions/cirepro",
        "share/zsh/site-functions/_cirepro",
    } <= files_under(home / "staged root/opt/kit")
    sh(
        (
            f"make -s install PREFIX={home}/prefix && make -s "
            f"uninstall PREFIX=/opt/kit DESTDIR='{home}/staged root'"
        ),
        checkout,
    )
    assert not files_under(home / "staged root")
    assert "/src/cli/main.c" in sh("tar -tzf build/cirepro-*.tar.gz", checkout)
    assert "libgit2" in sh("dpkg-deb --field build/cirepro_*.deb Depends", checkout)
    sh(
        (
            f"mkdir -p {home}/system && dpkg --root={home}/system --log=/dev/null "
            "--force-depends,not-root --install build/cirepro_*.deb 2>&1"
        ),
        checkout,
    )
    shutil.rmtree(checkout)

    url = user.failed_job("range.cpp")
    identity = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    for number, program in enumerate(("prefix/bin/cirepro", "system/usr/bin/cirepro")):
        own = home / f"home{number}"
        own.mkdir()
        own.chmod(0o777)
        done = subprocess.run(
            [home / program, "run", url, "--json"],
            text=True,
            capture_output=True,
            cwd=own,
            **identity,
            env=user.environment
            | {"HOME": str(own), "OCL_ICD_VENDORS": "/etc/OpenCL/vendors/pocl.icd"},
        )
        assert json.loads(done.stdout).get("verdict") == "reproduced", done.stderr + done.stdout


def installed_by(user, target, absent=""):
    """What a make target asks of a made-up apt, which offers every package but the absent ones."""
    programs = {
        "id": "echo 1000",
        "sudo": 'case $* in *xargs*apt-get*) xargs echo installs ;; esac',
        "dpkg-query": ":",
        "apt-cache": f'case " {absent} " in *" $2 "*) ;; *) echo Candidate: 1 ;; esac',
    }
    for name, text in programs.items():
        user.write(f"bin/{name}", f"#!/bin/sh\n{text}\n").chmod(0o755)
    done = subprocess.run(
        ["make", "-s", "MAKE=:", "PYTHON=:", target],
        env={"PATH": f"{user.home}/bin:/usr/bin"},
        cwd=ROOT,
        text=True,
        capture_output=True,
    )
    return set(done.stdout.partition("installs")[2].split()) or done.stderr


def test_each_target_installs_only_what_it_needs(user):
    servers = {"openssh-server", "slurmd", "munge", "podman", "chromium"}
    demo, test = installed_by(user, "demo"), installed_by(user, "test")
    assert "pocl-opencl-icd" in demo and "gdb" in test - demo and not servers & test
    assert servers | test < installed_by(user, "deps")


def test_a_package_that_the_system_lacks_has_a_fallback_or_is_named(user):
    absent = "oclgrind libllvm14 libclang-cpp14 llvm-19-tools chromium libze-dev"
    chosen = installed_by(user, "deps", absent)
    assert {"llvm-18-tools", "level-zero-dev"} < chosen and not chosen & set(absent.split())
    assert "offers no cmake" in installed_by(user, "demo", "cmake")
