"""A command takes a recipe, a log or nothing, and the clone that the user is in."""

import pytest
import yaml

from harness.history import git
from harness.projects import SCRIPT

FAILS = {"CMakeLists.txt": SCRIPT, "t.sh": 'echo "error: wrong sum"; exit ${STATUS:-1}\n'}


def inside(directory):
    return {"prefix": ["env", "-C", directory]}


@pytest.mark.parametrize("command", ["replay", "matrix"])
def test_a_log_gives_the_plan_that_its_recipe_does(user, command):
    url = user.failed_job()
    user.run("recipe", url, "-o", "recipe.yaml")
    assert user.run(command, url, "-n").out == user.run(command, "recipe.yaml", "-n").out
    assert "ready" in user.json("doctor", url, status=None)


def test_run_obeys_a_recipe_however_it_comes(user):
    recipe = user.edit(user.recipe(), lambda r: r.update(environment={"SYCL_EDITED": "1"}))
    text = recipe.read_text()
    user.github.faults.append(("/gist", lambda request: request.send(200, text.encode())))
    post = user.write("post", f"See {yaml.safe_load(text)['origin']}\n```\n{text}```\n")
    for given in (recipe, post, "-", "/dev/stdin", f"{user.github.url}/gist"):
        assert "SYCL_EDITED=1" in user.run("run", given, "-n", input=text).out, given


def test_a_command_goes_on_with_the_last_recipe_and_its_options(user, project):
    project(FAILS, {"t.sh": "exit 0\n"})
    log = (user.home / "job.log").read_text()
    user.run("replay", "-", "--source", "clone", "--env", "STATUS=0", "-y", input=log, status=None)
    again = user.run("replay", "-y", "--json", status=None, **inside("/"))
    assert "going on with the last recipe --source" in again.err and "STATUS=0" in again.err
    assert yaml.safe_load(again.out)["tests"][0]["passed"]

    user.run("replay", "--unset", "STATUS", "--rev", "absent", "-y", status=2)
    user.run("replay", "--unset", "STATUS", "-y", status=1)
    assert "consent" in user.run("replay", "--json", status=5).out

    user.run("recipe", "job.log", "-o", "r.yaml")
    user.run("replay", "--source", "clone", "--repeat", "2", "-y", status=1)
    user.edit(user.home / "r.yaml", lambda r: r.update(environment={"STATUS": "7"}))
    edited = user.json("replay", "-y", status=None)
    assert edited["runs"] == 2 and "STATUS" in edited["recipe"]


def test_the_clone_that_the_user_is_in_is_the_source_and_changes_no_tree(user, project):
    project(FAILS | {"sub/file": ""}, {"t.sh": "exit 0\n"})
    log, here = user.home / "job.log", inside("clone/sub")
    done = user.run("run", log, "-y", "--json", status=1, **here)
    assert f"--source is {user.home}/clone," in done.err
    assert yaml.safe_load(done.out)["commit"] == git(user.home / "clone", "rev-parse", "ci")
    assert " + working tree" in str(user.json("run", "--working-tree", "-y", status=None, **here))

    user.run("recipe", log, "--rev", "changed", "-o", "by-name.yaml")
    assert "--source is" not in user.run("run", user.home / "by-name.yaml", "-n", **here).err
    git(user.home, "init", "--quiet", "other")
    assert "--source is" not in user.run("run", log, "-n", **inside("other")).err
    git(user.home / "other", "remote", "add", "origin", "host:someone/llvm.git")
    assert "--source is" in user.run("run", log, "-n", **inside("other")).err


def test_a_bare_command_does_not_test_the_edits_of_another_clone(user, project):
    project(FAILS)
    git(user.home, "clone", "--quiet", "clone", "second")
    user.run("run", user.home / "job.log", "--working-tree", "-y", status=1, **inside("clone"))
    assert "but you are in" in user.run("run", "-y", status=2, **inside("second")).err
    typed = user.json("run", "--working-tree", "-y", status=1, **inside("second"))["typed"]
    assert str(user.home / "second") in typed


def test_a_bare_command_goes_on_with_the_job_that_was_inspected(user, project):
    command = project(FAILS)
    user.run(*command, "--env", "STATUS=1", status=1)
    user.run("inspect", "job.log")
    assert "STATUS=1" in user.run("run", "-n").err
    user.run("inspect", user.write("other.log", (user.home / "job.log").read_text()))
    assert f"going on with {user.home}/other.log\n" in user.run("run", "-n").err
