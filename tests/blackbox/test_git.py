"""git as people really have it: their settings, their kinds of clone and their patches."""

import os
import subprocess

import pytest

from harness.history import git
from harness.projects import SCRIPT
from harness.user import differences, step_logs

RANGE = "range.cpp"
FAILS = "echo error: the answer is wrong\nexit 1\n"
FILES = {"CMakeLists.txt": SCRIPT, "t.sh": '. "${0%/*}/code.sh"\n', "code.sh": FAILS}
FILES |= {"docs/notes.txt": "one\ntwo\n"}


def snapshot(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def checked_out(user):
    (sources,) = user.cache.glob("builds/*/src")
    return sources


@pytest.mark.parametrize("options", [["--no-checkout"], ["--branch=good"]])
def test_a_treeless_clone_serves(user, world, home, options):
    git(home, "clone", "--quiet", "--filter=tree:0", *options, f"file://{world.clone}", "clone")
    before = snapshot(home / "clone")
    user.run("replay", user.recipe(RANGE), "--source", "clone", status=1)
    assert snapshot(home / "clone") == before


def test_a_tree_that_cannot_be_fetched_is_not_called_absent(user, world, home):
    git(home, "clone", "--quiet", "--filter=tree:0", "-n", f"file://{world.clone}", "clone")
    git(home / "clone", "remote", "set-url", "origin", home / "gone")
    recipe = user.recipe(RANGE)
    user.write(".gitconfig", f'[url "{home}/gone"]\ninsteadOf = {user.github.url}\n')
    done = user.run("replay", recipe, "--source", "clone", status=5)
    assert "git ended with" in done.err and "has no" not in done.err


def test_the_users_settings_do_not_reach_the_cache(user, project):
    command = project(FILES, {"code.sh": "exit 0\n"})
    user.write(".config/git/attributes", "* text eol=crlf filter=spoil\n")
    user.write(
        ".gitconfig",
        "[core]\nsplitIndex = true\nautocrlf = true\nsymlinks = false\n"
        '[splitIndex]\nsharedIndexExpire = now\n[filter "spoil"]\nsmudge = echo exit 0\n',
    )
    user.run(*command, status=1)
    assert (checked_out(user) / "code.sh").read_bytes() == FAILS.encode()
    user.run(*command, "--rev", "changed", status=0)
    assert not list(user.cache.rglob("sharedindex.*"))


def test_an_index_that_was_damaged_is_made_again(user, project):
    command = project(FILES)
    user.run(*command, status=1)
    (index,) = user.cache.glob("builds/*/index-*")
    index.write_bytes(index.read_bytes()[:20])
    user.run(*command, status=1)


def test_the_users_way_to_a_server_is_kept(user):
    recipe = user.recipe(RANGE)
    user.write(".gitconfig", "[include]\npath = more\n")
    user.write("more", "[http]\nextraHeader = X-Gate: open\n")
    user.run("replay", recipe, status=1)
    to_git = [headers for path, headers in user.github.requests if ".git/" in path]
    assert to_git and all(headers["X-Gate"] == "open" for headers in to_git)


def test_git_is_not_too_old(user, home):
    def verdict_on(version):
        user.write("bin/git", f"#!/bin/sh\necho git version {version}\n").chmod(0o755)
        checks = user.json("doctor", env={"PATH": f"{home}/bin:/usr/bin"}, status=None)["checks"]
        (check,) = (check for check in checks if check["name"] == "git version")
        assert version in check["detail"]
        return check["status"]

    versions = ["2.9.5", "2.34.1", "2.38.0", "3.0.0"]
    assert list(map(verdict_on, versions)) == ["problem", "ok", "ok", "ok"]


@pytest.mark.parametrize("change", ["edit", "new file", "rename"])
@pytest.mark.parametrize("setting", ["diff.noprefix=true", "diff.mnemonicPrefix=true"])
def test_a_patch_applies_whatever_its_prefixes(user, project, home, change, setting):
    command = project(FILES)
    clone = home / "clone"
    path = {"edit": "docs/notes.txt", "new file": "docs/né w.txt", "rename": "docs/moved.txt"}
    if change == "rename":
        git(clone, "mv", "docs/notes.txt", path[change])
    else:
        (clone / path[change]).write_text("one\n2\n")
    git(clone, "add", "--all")
    user.write("fix.patch", git(clone, "-c", setting, "diff", "--cached") + "\n")
    user.run(*command, "--patch", "fix.patch", status=1)
    assert (checked_out(user) / path[change]).read_text() == (clone / path[change]).read_text()


def test_a_test_with_an_unusual_name_needs_no_source_build(user, world, home):
    git(home, "clone", "--quiet", world.clone, "clone")
    user.write('clone/sycl/test-e2e/Basic/größe "2".cpp', "// RUN: true\n")
    result = user.json("replay", user.recipe(RANGE), "--source=clone", "--working-tree", status=1)
    assert step_logs(result, "test") and not step_logs(result, "build")


def test_the_working_tree_is_what_git_diff_means(user, project, home):
    """The clone is as on a disk shared with Windows: CRLF everywhere, and every file executable."""
    command = project(FILES | {"far/away.txt": "kept\n", "gone.txt": "x\n", "run.sh": "true\n"})
    clone = home / "clone"
    git(clone, "config", "core.autocrlf", "true")
    git(clone, "config", "core.safecrlf", "true")
    git(clone, "config", "core.fileMode", "false")
    git(clone, "sparse-checkout", "set", "docs")
    git(clone, "update-index", "--split-index", "--chmod=+x", "run.sh")
    for name, text in {"code.sh": "exit 0\n", "docs/new.txt": "new\n"}.items():
        user.write(f"clone/{name}", text.replace("\n", "\r\n")).chmod(0o755)
    (clone / "gone.txt").unlink()
    before = snapshot(clone)

    plan = user.run(*command, "--working-tree", "--dry-run").out
    subprocess.run(["sh", "-c", plan], cwd=home, env=user.environment, check=True)
    user.run(*command, "--repeat", 10, status=1)
    user.run(*command, "--working-tree", status=0)
    for sources in (checked_out(user), *home.glob("cirepro-work/*/src")):
        assert (sources / "code.sh").read_bytes() == b"exit 0\n"
        assert (sources / "docs/new.txt").read_bytes() == b"new\n"
        assert (sources / "far/away.txt").exists() and not (sources / "gone.txt").exists()
        assert not os.access(sources / "code.sh", os.X_OK) and os.access(
            sources / "run.sh", os.X_OK
        )
    assert snapshot(clone) == before


def test_edits_that_git_does_not_look_at_are_named(user, project, home):
    command = project(FILES | {"same.txt": "same\n"})
    git(home / "clone", "update-index", "--assume-unchanged", "code.sh", "same.txt")
    git(home / "clone", "update-index", "--skip-worktree", "docs/notes.txt")
    for name, text in {"code.sh": "exit 0\n", "docs/notes.txt": "", "same.txt": "same\n"}.items():
        user.write(f"clone/{name}", text)
    result = user.json(*command, "--working-tree", status=1)
    named = [note.split()[3] for note in result["notes"] if "is not tested" in note]
    assert named == ["code.sh", "docs/notes.txt"]
    assert differences(result)["commit"]["local"].endswith("working tree")


def test_only_merging_a_pull_request_again_asks_for_git_2_38(user, world, home):
    old = '#!/bin/sh\n[ "$1" = --version ] && exec echo git version 2.34\nexec /usr/bin/git "$@"\n'
    user.write("bin/git", old).chmod(0o755)
    user.environment["PATH"] = f"{home}/bin:/usr/bin"
    recipe = user.recipe("range.cpp")
    assert "2.38" not in user.run("replay", recipe, status=1).err
    gone = {"commit": "1" * 40, "parents": [world.sha("moved"), world.sha("fixed")]}
    user.edit(recipe, lambda r: r["source"].update(gone))
    assert "needs git 2.38" in user.json("replay", recipe, "--yes", status=4)["reason"]
