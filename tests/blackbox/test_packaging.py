"""Installing, the manual, and the shape of the source."""

import collections
import graphlib
import json
import os
import re
import shutil
import subprocess

import pytest

from harness.history import git
from harness.user import PROGRAM
from harness.world import ROOT

NOBODY = 65534
LAYERS = [
    "cli",
    "bundle",
    "quarantine",
    "report",
    "study",
    "remote",
    "replay",
    "doctor",
    "runner",
    "placement",
    "toolchain",
    "source",
    "exec",
    "result",
    "recipe",
    "triage",
    "job",
    "fetch",
    "log",
    "match",
    "output",
    "failure",
    "lines",
    "device",
    "base",
]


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


def commands(user):
    return re.findall(
        r"(?m)^  (\w+)", user.run("--help").out.split("Commands:")[1].split("LOG is")[0]
    )


def manual(name):
    return re.sub(".\b", "", sh(f"mandoc -T ascii -O width=999 man/{name}", ROOT))


def test_help_and_the_manual_have_the_same_commands_and_options(user):
    page = manual("cirepro.1")
    assert re.findall(
        r"(?m)^     (\w+)", page.split("COMMANDS")[1].split("OPTIONS")[0]
    ) == commands(user)
    in_help = set()
    for command in commands(user):
        options, examples = user.run(command, "--help").out.split("Examples:")
        own = set(re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", options))
        assert (
            f"cirepro {command}" in examples
            and set(re.findall(r"--[\w-]+", examples.split("|")[-1])) <= own
        )
        in_help |= own
    assert in_help == set(
        re.findall(
            r"(?m)^     (?:-\w, )?(--[\w-]+)", page.split("\nOPTIONS")[1].split("\nVERDICTS")[0]
        )
    )


@pytest.mark.parametrize(
    "page, source",
    [
        ("cirepro-recipe.5", "recipe/recipe.c"),
        ("cirepro-recipe.5", "failure/failure.c"),
        ("cirepro-profile.5", "recipe/profile.c"),
        ("cirepro-studies.7", "study/matrix.c"),
    ],
)
def test_the_manual_has_every_field(page, source):
    fields = set(re.findall(r"FIELD\(\w+, (\w+),", (ROOT / "src" / source).read_text())) - {
        "short_name"
    }
    # Most fields are also everyday words, so only a name that is marked up as a field counts.
    marked = re.findall(r"(?m)^\.(?:It )?Sy (.*)", (ROOT / "man" / page).read_text())
    assert fields and not fields - set(re.findall(r"\w+", " ".join(marked)))


@pytest.mark.parametrize(
    "typed, offered",
    [
        ("cirepro bi", "bisect"),
        ("cirepro replay --wor", "--working-tree"),
        ("cirepro run --from ni", "nightly"),
    ],
)
def test_completions(typed, offered):
    words = typed.replace("cirepro", PROGRAM).split()
    bash = (
        f'. configs/packaging/cirepro.bash; COMP_WORDS=({" ".join(words)}); '
        f'COMP_CWORD={len(words) - 1}; _cirepro; echo "${{COMPREPLY[@]}}"'
    )
    assert subprocess.check_output(["bash", "-c", bash], cwd=ROOT, text=True).split() == [offered]
    zsh = (
        f'compadd() {{ print -l -- "$@" }}; _files() {{}}; words=({" ".join(words)}); '
        f"CURRENT={len(words)}; PREFIX={words[-1]}; . configs/packaging/cirepro.zsh"
    )
    assert offered in subprocess.check_output(["zsh", "-f", "-c", zsh], cwd=ROOT, text=True).split()


def test_folders_include_only_downward():
    assert sorted(LAYERS) == sorted(path.name for path in (ROOT / "src").iterdir() if path.is_dir())
    for path in (ROOT / "src").rglob("*.[ch]"):
        included = set(re.findall(r'#include "(\w+)/', path.read_text()))
        assert included <= set(LAYERS[LAYERS.index(path.parent.name) :]), path


def test_no_module_includes_itself_through_others():
    """A module is a header with the source file of the same name."""
    includes = collections.defaultdict(set)
    for path in (ROOT / "src").rglob("*.[ch]"):
        module = f"{path.parent.name}/{path.stem}"
        includes[module] |= set(re.findall(r'#include "(\w+/\w+)\.h"', path.read_text())) - {module}
    assert len(list(graphlib.TopologicalSorter(includes).static_order())) >= len(includes) > 100
