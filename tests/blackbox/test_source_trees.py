"""Which tree is tested: clones of every kind, merges, and the user's own changes."""

import pytest

from harness.history import FIX, edit, git
from harness.user import differences, step_logs

RANGE = "range.cpp"
TEST = "sycl/test-e2e/Basic/range.cpp"


def snapshot(directory):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in directory.rglob("*")}


@pytest.mark.parametrize(
    "kind", ["shallow", "partial and sparse", "worktree", "without the commit"]
)
def test_any_clone_serves_and_is_only_read(user, world, home, kind):
    options = {
        "shallow": ["--depth=1"],
        "partial and sparse": ["--filter=blob:none", "--sparse"],
        "worktree": [],
        "without the commit": ["--depth=1", "--branch=good", "--filter=blob:none"],
    }[kind]
    git(home, "clone", "--quiet", *options, f"file://{world.clone}", "clone")
    if kind == "worktree":
        git(home / "clone", "worktree", "add", "--quiet", "../tree", "good")
    before = snapshot(home / "clone")
    user.run(
        "replay",
        user.recipe(RANGE, expired=True),
        "--source",
        "tree" if kind == "worktree" else "clone",
        status=1,
    )
    assert snapshot(home / "clone") == before


@pytest.mark.parametrize("with_clone", [False, True])
def test_a_merge_that_is_gone_is_made_again(user, world, with_clone):
    source = {
        "repository": "intel/llvm",
        "commit": "1" * 40,
        "parents": [world.sha("moved"), world.sha("fixed")],
    }
    recipe = user.edit(user.recipe(), lambda r: r.update(source=source))
    result = user.json(
        "replay", recipe, "--yes", *(["--source", world.clone] if with_clone else []), status=0
    )
    assert "merge commit is gone" in result["notes"][0]
    (sources,) = user.cache.glob("builds/*/src")
    assert "Every element" in (sources / "sycl/test-e2e/Queue/fill_order.cpp").read_text()


def test_tests_from_another_commit_than_the_toolchain(user, world):
    recipe = user.edit(
        user.recipe(),
        lambda r: r.update(
            tests={"repository": "intel/llvm", "commit": world.sha("other-assertion")}
        ),
    )
    assert not step_logs(user.json("replay", recipe, "--yes", status=3), "build")


def test_revisions_as_people_type_them(user, world):
    recipe = user.recipe(RANGE)
    assert user.json("replay", recipe, "--rev", world.sha("moved")[:8], "--yes", status=1)[
        "commit"
    ] == world.sha("moved")
    assert user.json("replay", recipe, "--rev", "sycl~2^", status=0)["commit"] == world.sha(
        "before-culprit"
    )
    assert (
        "no revision"
        in user.json("replay", recipe, "--rev", "absent", status=2)["error"]["message"]
    )


def test_the_fixing_loop(user, world, home):
    recipe = user.recipe(RANGE)
    clone = home / "clone"
    git(home, "clone", "--quiet", world.clone, "clone")
    edit(clone, TEST, "== 8", ">= 0")
    assert not step_logs(
        user.json("replay", recipe, "--source", clone, "--working-tree", status=0), "build"
    )

    git(clone, "checkout", ".")
    edit(clone, *FIX)
    patch = git(clone, "diff") + "\n"
    (clone / "sycl/source/new.hpp").write_text("#pragma once\n")
    edit(clone, FIX[0], "#include <cassert>", '#include "new.hpp"\n#include <cassert>')
    before = snapshot(clone)
    result = user.json("replay", recipe, "--source", clone, "--working-tree", status=0)
    assert step_logs(result, "build") and "working tree" in differences(result)["commit"]["local"]
    assert snapshot(clone) == before

    for text in (patch, "\ufeff" + patch.replace("\n", "\r\n")):
        user.run("replay", recipe, "--patch", user.write("fix.patch", text), status=0)
    assert (
        "does not apply"
        in user.run("replay", recipe, "--patch", "fix.patch", "--rev", "good", status=2).err
    )
    user.run("replay", recipe, status=1)
