"""--build beside the last recipe, the other commands, and a recipe from a stranger."""

import pytest

from harness.history import git
from harness.projects import HEAD, SCRIPT, SHORT
from harness.world import POST_COMMIT

from test_users_build import ANSWER, FIX, by_hand, configure, configure_llvm, fix_runtime


@pytest.fixture
def recipe(user, project):
    """Runs CI, configures the user's tree, and returns the recipe's file."""

    def make(files, *changes):
        project(files, *changes)
        configure(user, f"-DCMAKE_INSTALL_PREFIX={user.home}/installed")
        user.run("recipe", "job.log", "-o", "r.yaml")
        return user.home / "r.yaml"

    return make


def test_a_recipe_chooses_no_command_in_the_users_tree(user, recipe):
    lists = SCRIPT + (
        "add_custom_target(format sed -i s/7/8/ ${CMAKE_SOURCE_DIR}/unformatted)\n"
        "add_custom_target(tidy-up)\nadd_dependencies(tidy-up format)\n"
        "add_executable(extra EXCLUDE_FROM_ALL extra.c)\nadd_subdirectory(sub)\n"
    )
    files = {"CMakeLists.txt": lists, "t.sh": "exit 7", "unformatted": "7"}
    files |= {"extra.c": "int main(void) {}\n", "sub/CMakeLists.txt": "install(FILES f TYPE DATA)"}
    path = recipe(files | {"sub/f": ""})
    by_hand(user, "ninja", "-C", "clone/out", "extra")
    original = path.read_text()

    def replay(status, **fields):
        path.write_text(original)
        user.edit(path, lambda r: r.update(fields))
        result = user.json("replay", path, "--build", "clone/out", *SHORT, status=status)
        assert (user.home / "clone/unformatted").read_text() == "7"
        assert (user.home / "clone/out/extra").exists()
        assert not (user.home / "installed").exists()
        return result

    names = ["sub/install", "CMakeFiles/format", "tidy-up", "./clean"]
    replay(1, targets=names)
    result = replay(4, failures=[{"test": name, "runner": "build"} for name in names])
    assert all("--working-tree" in test["reason"] for test in result["tests"])
    case = {"test": "A.b", "runner": "gtest", "program": "format"}
    assert "no program" in replay(4, failures=[case])["reason"]


def test_the_toolchain_is_built_though_the_recipe_names_it_too(user):
    path = user.edit(user.recipe("Basic/range.cpp"), lambda r: r.update(targets=["sycl-toolchain"]))
    configure_llvm(user, POST_COMMIT.replace("--hip --cuda", ""))
    by_hand(user, "ninja", "-C", "clone/out", "sycl-toolchain")
    fix_runtime(user)
    user.run("replay", path, "--build", "clone/out")


def test_cis_version_of_a_test_is_a_strangers_code(user, recipe):
    """Only CI's commit has the line that leaves a mark, and the user has never run that."""
    files = {"CMakeLists.txt": SCRIPT, "answer": "41"}
    check = 'grep -q 42 "${0%/*}/answer" || exit 7\n'
    recipe(files | {"t.sh": f"touch {user.home}/escaped\n" + check}, {"t.sh": check})
    (user.home / "escaped").unlink()
    command = "replay", "r.yaml", "--build", "clone/out", *SHORT
    head = git(user.home / "clone", "rev-parse", "HEAD")
    user.github.faults.append((head, lambda request: request.send(200, {"status": "behind"})))
    user.run(*command, status=1)
    user.write("clone/answer", "42")
    assert "CI's version" in user.run(*command, status=None).err
    assert not (user.home / "escaped").exists()


def test_bisect_leaves_out_the_last_recipes_build_and_the_next_replay_has_it(user, recipe):
    recipe({"CMakeLists.txt": SCRIPT, "t.sh": "exit 7"}, {"t.sh": "exit 0"})
    clone = user.home / "clone"
    git(clone, "revert", "--no-edit", "HEAD")
    user.run("replay", "r.yaml", "--build", "clone/out", status=1)
    user.write("clone/t.sh", "exit 0 # mended")
    found = user.run("bisect", "--good", "changed", "--bad", "HEAD", "--yes", "--json")
    assert git(clone, "rev-parse", "HEAD") in found.out and "left out" in found.err
    assert "--build" in user.json("replay", status=None)["typed"]


def test_a_patch_takes_the_place_of_the_build_and_of_its_edits(user, recipe):
    recipe(ANSWER)
    user.write(*FIX)
    user.run("replay", "r.yaml", "--build", "clone/out", "--yes")
    useless = user.write("useless.patch", "--- /dev/null\n+++ b/note\n@@ -0,0 +1 @@\n+note\n")
    user.run("replay", "--patch", useless, "--yes", status=1)


def test_a_stray_cache_among_the_sources_hides_no_new_file(user, project):
    lists = HEAD + "add_subdirectory(sub)\n"
    test = "add_test(NAME t COMMAND test -f ${CMAKE_CURRENT_SOURCE_DIR}/data)\n"
    command = project({"CMakeLists.txt": lists, "sub/CMakeLists.txt": test})
    user.write("clone/sub/CMakeCache.txt", "")
    user.write("clone/sub/data", "")
    assert user.json(*command, "--working-tree", *SHORT, status=None)["tests"][0]["passed"]


def test_the_bundle_of_a_unit_test_names_no_graph_of_ours(user, world):
    log = world.build(check="check-sycl-unittests") / "job.log"
    user.run("bundle", log, "--yes", "-o", "out")
    assert "cirepro.ninja" not in (user.home / "out/run.sh").read_text()
