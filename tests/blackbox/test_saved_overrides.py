"""What cirepro prints and saves keeps every override: pasted, it gives the same verdict."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from harness.history import git
from harness.projects import HEAD, SCRIPT

# It passes as committed only with MENDED in its environment, or -DMENDED=ON.
LISTS = HEAD + "add_test(NAME t COMMAND sh ${CMAKE_SOURCE_DIR}/t.sh ${MENDED})\n"
CODE = 'test -n "$MENDED$1" || { echo FAIL: sum; exit 1; }\n'
PATCH = "--- a/code.sh\n+++ b/code.sh\n@@ -1 +1,2 @@\n+exit 0\n " + CODE
TEST = {"t.sh": '. "${0%/*}/code.sh"\n'}


@pytest.fixture
def failing(project):
    return project(TEST | {"CMakeLists.txt": LISTS, "code.sh": CODE}, {"code.sh": "exit 0"})


def saved_recipe(result):
    return Path(result["directory"]) / "recipe.yaml"


def forget(user):
    """Leaves the user as a colleague is, who has only the recipe."""
    shutil.rmtree(user.home / ".local/state/cirepro/overrides")


@pytest.mark.parametrize(
    "options, travels",
    [
        (["--env", "MENDED=1"], True),
        (["--option=-DMENDED=ON"], True),
        (["--rev", "changed"], True),
        (["--env", "MENDED=/some/path"], False),
        (["--patch", "fix.patch"], False),
        (["--working-tree"], False),
    ],
)
def test_the_saved_recipe_and_the_printed_command_agree_with_the_run(
    user, failing, options, travels
):
    user.write("fix.patch", PATCH)
    result = user.json(*failing, *options, "--markdown", "comment.md", status=0)
    recipe = saved_recipe(result)
    assert str(user.home) not in recipe.read_text() and "/some/path" not in recipe.read_text()
    user.run("replay", recipe, "--yes", status=0)

    forget(user)
    comment = (user.home / "comment.md").read_text()
    user.write("recipe.yaml", re.search(r"(?s)```yaml\n(.*?)```", comment)[1])
    user.run(*shlex.split(re.search(r"(?m)^cirepro (replay .*)", comment)[1]), "--yes", status=0)

    forget(user)
    done = user.run("replay", recipe, "--source", "clone", "--yes", status=0 if travels else 1)
    assert ("only its author's machine has" in done.err) != travels


def test_a_result_keeps_the_options_for_the_next_step(user, failing):
    options = ["--env", "OTHER=a b", "--without=-DNONE", "--compiler", "gcc", "--timeout", "90"]
    words = user.json(*failing, *options, status=1)["typed"]
    assert all(word in words for word in options) and "--yes" not in words


def test_what_is_typed_displaces_what_was_kept(user, failing):
    recipe = saved_recipe(user.json(*failing, "--env", "MENDED=1", status=0))
    user.run("replay", recipe, "--unset", "MENDED", "--yes", status=1)
    recipe = saved_recipe(user.json(*failing, "--working-tree", status=0))
    user.run("replay", recipe, "--rev", "ci", "--yes", status=1)


@pytest.mark.parametrize(
    "word", ["--env=LD_PRELOAD=evil.so", "--compiler=/tmp/gcc", "--driver=/tmp", "--toolchain=/tmp"]
)
def test_a_strangers_overrides_name_no_program(user, failing, word):
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    user.edit(user.home / "recipe.yaml", lambda recipe: recipe.update(overrides=[word]))
    plan = user.run("replay", "recipe.yaml", "--source", "clone", "--dry-run").out
    assert not re.search(r"evil|/tmp/gcc|/tmp/bin|OCL_ICD_VENDORS", plan)


def test_a_recipe_cannot_give_its_own_consent(user, failing):
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    user.edit(user.home / "recipe.yaml", lambda recipe: recipe.update(overrides=["--yes"]))
    assert "cannot hold --yes" in user.run("replay", "recipe.yaml", status=2).err


def test_the_reduced_recipe_keeps_a_patch(user, project):
    project({"CMakeLists.txt": SCRIPT, "t.sh": CODE}, {"t.sh": "true\n"})
    user.run("recipe", "job.log", "--rev", "changed", "-o", "recipe.yaml")
    user.write("break.patch", "--- a/t.sh\n+++ b/t.sh\n@@ -1 +1 @@\n-true\n+" + CODE)
    options = ("--source", "clone", "--patch", "break.patch", "--repeat", "3", "--yes")
    user.run("explain", "recipe.yaml", *options, "-o", "reduced.yaml")
    assert "--patch" in yaml.safe_load((user.home / "reduced.yaml").read_text())["overrides"]
    user.run("replay", "reduced.yaml", "--yes", status=1)


@pytest.mark.parametrize(
    "options, passes",
    [(["--rev", "changed~1"], False), (["--rev", "changed"], True), (["--working-tree"], True)],
)
def test_the_plan_runs_at_any_revision(user, failing, options, passes):
    git(user.home / "clone", "checkout", "--quiet", "ci")
    user.write("clone/t.sh", "sh $(dirname $0)/untracked.sh")
    user.write("clone/untracked.sh", "true")
    plan = user.run(*failing, *options, "--dry-run").out
    done = subprocess.run(
        ["sh"], input=plan, env=user.environment, cwd=user.home, text=True, capture_output=True
    )
    assert ("100% tests passed" if passes else "FAIL: sum") in done.stdout, done.stderr


def test_the_plan_fetches_an_ancestor_from_the_server(user):
    plan = user.run("replay", user.recipe(), "--rev", "sycl~2", "--from", "source", "-n").out
    checkout = plan[: plan.index("# configure")]
    subprocess.run(["sh"], input=checkout, env=user.environment, cwd=user.home, text=True)
    notes = user.home / "cirepro-work/builds/src/sycl/ReleaseNotes.txt"
    assert notes.read_text() == "culprit\n"


def test_a_baseline_beside_a_file_of_its_name(user, failing):
    user.write("changed", "a file, and also a tag")
    result = user.json(*failing, "--baseline", "changed", status=1)
    assert result["baseline"]["commit"] == git(user.home / "clone", "rev-parse", "changed")
    user.run("run", "--baseline", *failing[1:], status=1)
