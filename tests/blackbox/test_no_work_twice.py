"""Studies compile a test once, a warm replay walks no large tree, and the shell's loop."""

import os
import shutil
import time

import pytest

from harness.history import FIX, edit, git
from harness.projects import SCRIPT

RANGE = "range.cpp"


@pytest.fixture
def kit(world, home):
    """CI's toolchain, with a compiler that adds a line to `compiles` each time that it compiles."""
    shutil.copytree(world.build() / "toolchain", home / "kit", symlinks=True)
    counting = f'echo "$*" >>{home}/compiles\nexec "$root'
    edit(home / "kit", "bin/clang++", 'exec "$root', counting)
    edit(home / "kit", "bin/clang++", " -w ", " -w $MINIATURE_OPTION ")
    return "--toolchain", home / "kit"


def compiles(user):
    return (user.home / "compiles").read_text().splitlines()


def test_cells_that_differ_only_at_run_time_compile_once(user, kit):
    recipe = user.recipe(RANGE)
    matrix = user.json("matrix", recipe, *kit, "--vary", "env.SYCL_UR_TRACE=0,1,2")
    assert [cell["verdict"] for cell in matrix["cells"]] == ["reproduced"] * 3
    assert len(compiles(user)) == 1

    matrix = user.json("matrix", recipe, *kit, "--vary", "env.MINIATURE_OPTION=-DA,-DNDEBUG")
    assert [cell["verdict"] for cell in matrix["cells"]] == ["reproduced", "not-reproduced"]


def test_explain_compiles_once(user, kit):
    recipe = user.recipe(RANGE, params=("--param", "extra_environment=SYCL_UR_TRACE=0"))
    user.edit(recipe, lambda r: r.update(configure={"tool": "configure.py"}, compiler={}))
    found = user.json("explain", recipe, *kit, "--repeat", "2")
    assert found["not_needed"] and len(compiles(user)) == 1
    assert not list(user.cache.glob("compiled/*"))


# No directory of these is small enough to be watched for its own sake.
LARGE = {f"large/{number}": "" for number in range(600)} | {"large/deep/data": "bad"}


def test_a_warm_replay_looks_only_where_tests_write(user, project):
    script = "cd $(dirname $0)/large/deep; test -f seen || { touch seen; exit 1; }"
    command = project(LARGE | {"CMakeLists.txt": SCRIPT, "t.sh": script, "large/far/a": ""})
    user.run(*command, status=1)
    (sources,) = user.cache.glob("builds/*/src")
    (sources / "large/far/unseen").touch()
    for _ in range(2):
        user.run(*command, status=1)
    assert (sources / "large/far/unseen").exists()

    # After a shell, anything may have changed.
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    user.run("shell", "recipe.yaml", *command[2:], input="")
    user.run(*command, status=1)
    assert not (sources / "large/far/unseen").exists()


def test_what_a_test_changes_deep_in_a_large_tree_is_undone(user, project):
    script = "cd $(dirname $0)/large/deep; grep good data || { echo good >data; exit 1; }"
    command = project(LARGE | {"CMakeLists.txt": SCRIPT, "t.sh": script})
    for _ in range(3):
        user.run(*command, status=1)


def test_a_source_that_was_edited_in_the_cache_decides_nothing(user, project):
    lists = SCRIPT.replace("sh ${CMAKE_SOURCE_DIR}/t.sh", "t") + "add_executable(t large/t.c)\n"
    command = project(LARGE | {"CMakeLists.txt": lists, "large/t.c": "int main() { return 1; }"})
    user.run(*command, status=1)
    (source,) = user.cache.glob("builds/*/src/large/t.c")
    source.write_text("int main() { return 0; }")
    user.run(*command, status=1)


def test_old_results_are_pruned_and_recent_ones_never(user):
    for name, days in (("old", 20), ("recent", 3)):
        user.write(f"{user.results}/{name}/result.json", "{}")
        os.utime(user.results / name, (time.time() - days * 86400,) * 2)
    assert [entry["kind"] for entry in user.json("cache", "prune", "--all")["removed"]] == [
        "results"
    ]
    assert [path.name for path in user.results.iterdir()] == ["recent"]
    user.run("cache", "prune", "--older-than", "2")
    assert not list(user.results.iterdir())


def test_a_long_build_shows_steps_and_time_left(user, project):
    steps = "".join(
        f"add_custom_command(OUTPUT {n} DEPENDS {n - 1 if n else ''} COMMAND sleep 0.7)\n"
        for n in range(4)
    )
    lists = SCRIPT + steps + "add_custom_target(slow ALL DEPENDS 3)\n"
    shown = user.in_terminal(
        *project({"CMakeLists.txt": lists, "t.sh": "false"}), env={"TERM": "xterm"}
    )
    assert " of 4 steps" in shown and " left" in shown


def test_again_rebuilds_and_reruns_what_was_edited_in_the_shell(user):
    recipe = user.recipe(RANGE, expired=True)
    source = f"{user.cache}/builds/*/src/{FIX[0]}"
    typed = f"again; echo first=$?\nsed -i 's/{FIX[1]}/{FIX[2]}/' {source}\nagain; echo then=$?\n"
    done = user.run("shell", recipe, input=typed)
    compiling, running = done.out.splitlines()[:2]
    assert "clang++" in compiling and "Basic/range.cpp" in compiling and "clang++" not in running
    assert "first=134" in done.out and "then=0" in done.out
    user.run("replay", recipe, status=1)


def test_again_takes_the_working_trees_edits_into_an_overlay(user, world):
    git(user.home, "clone", "--quiet", "--shared", world.clone, "clone")
    typed = f"sed -i 's/{FIX[1]}/{FIX[2]}/' {user.home}/clone/{FIX[0]}; again\n"
    options = ("--source", "clone", "--working-tree")
    said = user.run("shell", user.recipe(RANGE), *options, input=typed).err
    assert said.index("cirepro: reproduced") < said.index("cirepro: not-reproduced")


def test_gdb_has_debug_information_and_the_pretty_printers(user, kit):
    edit(kit[1], "bin/clang++", "-gdwarf-4", "")
    user.write("kit/lib/libsycl.so.8.0.0-0-gdb.py", "print('the printers are loaded')\n")
    done = user.run("shell", user.recipe(RANGE), *kit, "--gdb", input="info line main\nquit\n")
    assert "the printers are loaded" in done.out and 'Basic/range.cpp" starts at' in done.out
