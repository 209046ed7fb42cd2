"""Studies compile a test once, and a warm replay walks no large tree."""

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
