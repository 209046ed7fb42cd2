"""The files that the user names as outputs, none of which costs them another file."""

import json
import os
import shutil
from pathlib import Path

import pytest

from blackbox.results import cell, save

FORMATS = Path(__file__).parent.parent / "formats"
PATCH = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n"
GEN12, FAILS, PASSES = "level_zero gpu intel_gpu_tgllp", (3, 3), (0, 3)


@pytest.fixture
def files(user):
    """Returns a function that gives the content of each file in the user's home."""
    for name in ("matrix-1.json", "result-1.json", "recipe-1.yaml"):
        shutil.copyfile(FORMATS / name, user.home / name.replace("-1", ""))
    for name in ("notes", "build.log", "e2e.log", "locked"):
        user.write(name, "mine\n")
    user.write("fix.patch", PATCH)
    user.write("cells.yaml", "version: 1\nvary: []\n")
    (user.home / "locked").chmod(0o444)
    (user.home / "link").symlink_to("notes")
    (user.home / "dangling").symlink_to("new")
    os.link(user.home / "notes", user.home / "twin")
    reports = "--markdown c.md --issue i.md --html p.html --junit j.xml"
    user.run("compare", "matrix.json", *reports.split())
    return lambda: {path: path.read_bytes() for path in user.home.iterdir() if path.is_file()}


def test_an_output_that_would_destroy_a_file_is_refused_before_the_run(user, files):
    before = files()
    for command, complaint in {
        "compare --markdown matrix.json result.json": "holds a matrix",
        "compare --html result.json matrix.json": "holds a result",
        "run e2e.log -o recipe.yaml": "holds a recipe",
        "recipe e2e.log -o result.json": "holds a result",
        "recipe e2e.log -o cells.yaml": "another of cirepro's files",
        "replay recipe.yaml -o matrix.json": "holds a matrix",
        "replay recipe.yaml -o fix.patch": "holds a patch",
        "replay recipe.yaml --markdown i.md": "holds a bug report",
        "replay recipe.yaml --issue c.md": "holds a comment",
        "bisect recipe.yaml --good a -o p.html": "holds a web page",
        "triage e2e.log -o j.xml": "holds a JUnit report",
        "quarantine result.json --tracker 1 -o recipe.yaml": "holds a recipe",
        "replay recipe.yaml --patch notes -o notes": "is the input",
        "replay recipe.yaml --patch notes -o link": "is the input",
        "replay recipe.yaml --patch notes --junit twin": "is the input",
        "recipe e2e.log --build-log build.log -o build.log": "is the input",
        "matrix recipe.yaml --matrix notes --html notes": "is the input",
        "compare matrix.json --html new --junit ./new": "two outputs",
        "compare matrix.json --html new --junit dangling": "two outputs",
        "compare matrix.json --html new --junit new/j.xml": "two outputs",
        "compare matrix.json --html locked": "read-only",
        "compare matrix.json --html new/": "is a directory",
        "bundle recipe.yaml -o notes": "not a directory",
    }.items():
        done = user.run(*command.split(), status=2)
        assert complaint in done.err and not done.out, command
    with open(user.home / "e2e.log") as log:
        assert "is the input" in user.run("recipe", "-", "-o", "e2e.log", stdin=log, status=2).err
    assert "not a directory" in user.run("replay", "recipe.yaml", "-o", "notes/r", status=5).err
    assert files() == before and not user.results.exists()


def test_an_output_replaces_its_own_kind_and_files_that_are_not_ours(user, files):
    reports = "--markdown c.md --issue i.md --html p.html --junit link -o matrix.json"
    before = files()
    user.run("compare", "result.json", *reports.split())
    changed = {path.name for path, content in files().items() if content != before[path]}
    assert changed == {"c.md", "i.md", "p.html", "notes", "link", "matrix.json"}
    user.run("compare", "result.json", "--html", "/dev/null", "--junit", "/dev/null")
    user.run("compare", "result.json", "--junit=~/new.xml")
    assert (user.home / "new.xml").exists()


@pytest.mark.parametrize("mode", [0o600, 0o666])
def test_a_replaced_file_keeps_its_mode(user, files, mode):
    (user.home / "p.html").chmod(mode)
    user.run("compare", "result.json", "--html", "p.html", umask=0o022)
    assert (user.home / "p.html").stat().st_mode & 0o777 == mode


def test_a_file_that_standard_output_adds_to_is_kept(user, files):
    with open(user.home / "notes", "a") as notes:
        user.run("compare", "result.json", "--junit", "/dev/stdout", stdout=notes)
    assert (user.home / "notes").read_text().startswith("mine\n<?xml")


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_a_dash_is_standard_output(user, options):
    out = user.run("compare", save(user, cell(GEN12, FAILS)), "-o", "-", *options).out
    assert len(json.loads(out)["cells"]) == 1 and not (user.home / "-").exists()


def test_a_replaced_recipe_is_kept_and_the_tree_under_test_is_not_written(user, project):
    lists = "project(p NONE)\nenable_testing()\nadd_test(t false)\n"
    command = project({"CMakeLists.txt": lists, "README.md": "mine"})
    user.run("recipe", "job.log", "-o", "r.yaml")
    edited = user.write("r.yaml", (user.home / "r.yaml").read_text() + "# my edit\n").read_text()
    said = user.run("recipe", "job.log", "-o", "r.yaml").err
    (copy,) = (user.results.parent / "edits").iterdir()
    assert copy.read_text() == edited and str(copy) in said
    user.run(*command, "--working-tree", "--markdown", "clone/README.md", status=2)
    assert (user.home / "clone/README.md").read_text() == "mine"
