"""Which release this is, which one wrote a file, and what the make targets install."""

import hashlib
import json
import re
import subprocess

import pytest

from harness.projects import SCRIPT
from harness.world import ROOT

RELEASE = re.match(r"cirepro \((.*?)\)", (ROOT / "configs/packaging/changelog").read_text())[1]


def test_the_program_and_its_files_name_the_changelogs_release(user):
    assert user.run("--version").out == f"cirepro {RELEASE}\n"
    assert f'\nrelease: "{RELEASE}"\n' in user.recipe("range.cpp").read_text()
    assert user.json("compare", ROOT / "tests/formats/result-1.json")["release"] == RELEASE
    assert "(configs/packaging/changelog)" in (ROOT / "README.md").read_text()


@pytest.mark.parametrize(
    "release, words",
    [("1.10.0", "written by cirepro 1.10.0"), (RELEASE, "unknown key"), ("1.0.0", "unknown key")],
)
def test_only_a_newer_release_excuses_an_unknown_key(user, release, words):
    text = user.recipe("range.cpp").read_text().replace(f'"{RELEASE}"', f'"{release}"')
    recipe = user.write("recipe.yaml", text.replace("failures:\n", "failures:\n  - tset: a\n"))
    assert words in user.run("replay", recipe, "--dry-run", status=2).err


def test_a_newer_result_is_refused_only_if_it_cannot_be_read(user):
    result = json.loads((ROOT / "tests/formats/result-1.json").read_text())
    result |= {"release": "9.0.0", "unheard_of": 1}
    user.run("compare", user.write("result.json", json.dumps(result)))
    unreadable = user.write("result.json", json.dumps(result | {"verdict": "unheard-of"}))
    assert "written by cirepro 9.0.0" in user.run("compare", unreadable, status=2).err


def test_a_recipe_of_an_earlier_release_finds_the_options_that_it_was_saved_with(user, project):
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": "false"})
    result = user.json(*command, status=1)
    earlier = re.sub(r"(?m)^release: .*\n", "", result["recipe_as_run"])
    name = hashlib.sha256(earlier.encode()).hexdigest()
    assert (user.results.parent / "overrides" / name).exists()
    user.run("replay", user.write("earlier.yaml", earlier), "--yes", status=1)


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


def test_only_merging_a_pull_request_again_asks_for_git_2_38(user, world, home):
    old = '#!/bin/sh\n[ "$1" = --version ] && exec echo git version 2.34\nexec /usr/bin/git "$@"\n'
    user.write("bin/git", old).chmod(0o755)
    user.environment["PATH"] = f"{home}/bin:/usr/bin"
    recipe = user.recipe("range.cpp")
    assert "2.38" not in user.run("replay", recipe, status=1).err
    gone = {"commit": "1" * 40, "parents": [world.sha("moved"), world.sha("fixed")]}
    user.edit(recipe, lambda r: r["source"].update(gone))
    assert "needs git 2.38" in user.json("replay", recipe, "--yes", status=4)["reason"]
