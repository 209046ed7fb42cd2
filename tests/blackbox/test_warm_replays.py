"""Studies compile a test once, and a warm replay sees any change in a large tree."""

import pytest

from harness.projects import SCRIPT

RANGE = "range.cpp"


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


LARGE = {f"large/{number}": "" for number in range(600)} | {"large/deep/data": "bad"}


WRITES_FAR_AWAY = """foreach(top ${CMAKE_SOURCE_DIR} ${CMAKE_BINARY_DIR})
  foreach(number RANGE 600)
    file(WRITE ${top}/large/made-${number} "")
  endforeach()
  file(WRITE ${top}/large/far/made.h bad)
  file(WRITE ${top}/large/far/__pycache__/made.pyc bad)
endforeach()
"""


@pytest.mark.parametrize(
    "edited",
    [
        "src/large/far/lit.local.cfg",
        "src/large/far/Output/tracked.h",
        "src/large/far/made.h",
        "src/large/far/__pycache__/made.pyc",
        "build/large/far/stray.h",
        "build/large/far/made.h",
        "build/large/far/__pycache__/made.pyc",
    ],
)
def test_an_edit_far_from_the_test_decides_nothing(user, project, edited):
    script = """for far in large/far $(dirname $0)/large/far; do
  grep -rq good $far && exit 0; test -f $far/made.h || exit 0
done; exit 1"""
    files = {"CMakeLists.txt": SCRIPT + WRITES_FAR_AWAY, "t.sh": script}
    command = project(files | {"large/far/Output/tracked.h": "bad"})
    user.run(*command, status=1)
    (workspace,) = user.cache.glob("builds/*")
    (workspace / edited).write_text("good")
    user.run(*command, status=1)


def test_a_warm_replay_builds_nothing_again(user, project):
    lists = SCRIPT + "add_custom_target(always ALL COMMAND touch ${CMAKE_SOURCE_DIR}/stamp stamp)\n"
    command = project({"CMakeLists.txt": lists, "t.sh": "touch stray; exit 1"})
    said = [user.run(*command, status=1).err for _ in range(3)]
    assert ["configuring" in text for text in said] == [True, False, False]


def test_a_stray_file_in_a_build_that_was_cut_short_is_removed(user, project):
    script = "test -f $(dirname $0)/stray"
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": script})
    user.run(*command, "--test", "absent", status=None)
    (sources,) = user.cache.glob("builds/*/src")
    (sources / "stray").touch()
    user.run(*command, status=1)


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
