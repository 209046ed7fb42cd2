"""--build tests the user's own build tree, and leaves their files alone."""

import os
import shutil
import subprocess

import pytest

from harness import thrift
from harness.history import edit, git
from harness.projects import BUILD, CONFIGURE, CTEST, HEAD, PROGRAM, SCRIPT
from harness.user import differences, step_logs
from harness.world import POST_COMMIT

ANSWER = {
    "CMakeLists.txt": PROGRAM
    + """target_sources(t PRIVATE answer.c)
option(QUIET "Hide the fault" OFF)
target_compile_definitions(t PRIVATE QUIET=$<BOOL:${QUIET}>)
""",
    "t.c": """#include <assert.h>
extern int answer;
int main(void) {
  assert(QUIET || answer == 42);
}
""",
    "answer.c": "int answer = 41;\n",
}
FIX = "clone/answer.c", "int answer = 42;\n"


def by_hand(user, *command):
    subprocess.run(command, cwd=user.home, env=user.environment, check=True, capture_output=True)


def configure(user, *options):
    """The tree lies in the clone, and git does not ignore it."""
    by_hand(user, "cmake", "-GNinja", "-S", "clone", "-B", "clone/out", *options)


@pytest.fixture
def own_build(user, project):
    """Runs CI, configures the user's tree, and returns cirepro's arguments, without --yes."""

    def make(files, *options, **settings):
        project(files, **settings)
        configure(user, *options)
        return "run", "job.log", "--build", "clone/out"

    return make


def configured_in_cache(user):
    return list(user.cache.glob("builds/*/build/CMakeCache.txt"))


def files_in(clone):
    paths = (path for path in clone.rglob("*") if path.is_file())
    return {path: path.stat().st_mtime_ns for path in paths if clone / "out" not in path.parents}


def test_a_fix_is_proved_against_the_failure_in_the_same_build(user, own_build):
    command = own_build(ANSWER, "-DCMAKE_BUILD_TYPE=Debug")
    settings = (user.home / "clone/out/CMakeCache.txt").read_text()
    user.write("clone/notes.txt", "so this is not CI's tree")
    before = files_in(user.home / "clone")
    result = user.json(*command, status=1)
    assert differences(result)["options"]["local"] == "CMAKE_BUILD_TYPE=Debug"
    assert files_in(user.home / "clone") == before

    user.write(*FIX)
    result = user.json(*command)
    assert result["tests"][0]["proof"]["reproductions"] == 1
    assert "answer.c.o" in step_logs(result, "build")[-1]
    assert "t.c.o" not in step_logs(result, "build")[-1]
    assert result["typed"] == ["--build", str(user.home / "clone/out")]
    assert (user.home / "clone/out/CMakeCache.txt").read_text() == settings
    assert not configured_in_cache(user)

    # The saved recipe goes on with that build, and sees a file that came back with its old time.
    user.write("clone/answer.c", ANSWER["answer.c"])
    os.utime(user.home / "clone/answer.c", (1, 1))
    recipe = f"{result['directory']}/recipe.yaml"
    assert "touch it" in user.json("replay", recipe, status=4)["reason"]
    os.utime(user.home / "clone/answer.c")
    user.run("replay", recipe, status=1)


def test_an_option_that_hides_the_failure_makes_no_fix(user, own_build):
    command = own_build(ANSWER, "-DQUIET=ON")
    assert "QUIET=ON" in user.json(*command, "--rung", "test", status=4)["reason"]
    configure(user, "-DQUIET=OFF")
    user.run(*command, status=1)
    configure(user, "-DQUIET=ON")
    user.write("clone/answer.c", "int answer = 40;\n")
    assert "has not shown in your build" in user.json(*command, status=4)["reason"]
    assert not configured_in_cache(user)


def test_a_fix_that_comes_first_is_held_against_cis_tree_in_the_cache(user, own_build):
    command = own_build(ANSWER)
    user.write(*FIX)
    git(user.home / "clone", "update-index", "--assume-unchanged", "answer.c")
    result = user.json(*command, "--yes")
    assert result["changed"] and result["tests"][0]["proof"]["reproductions"]
    assert configured_in_cache(user) and (user.home / FIX[0]).read_text() == FIX[1]

    # A test that no longer checks is no fix, and the trees that show it are built in the cache.
    user.write("clone/answer.c", "int answer = 40;\n")
    edit(user.home / "clone", "t.c", "  assert(", "  return 0;\n  assert(")
    assert "add --yes" in user.run(*command, status=5).err
    assert "no longer counts" in user.json(*command, "--yes", status=4)["reason"]


def test_sources_that_failed_before_are_not_fixed_by_passing(user, own_build):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": f"test -f {user.home}/lucky || exit 7"}
    command = *own_build(files), "--rung", "test"
    user.run(*command, status=1)
    user.write("clone/notes.txt", "")
    user.run(*command, status=1)
    user.write("lucky", "")
    assert "very sources" in user.json(*command, status=4)["reason"]
    (user.home / "clone/notes.txt").unlink()
    assert "very sources" in user.json(*command, status=4)["reason"]


def test_a_clone_without_cis_history_proves_nothing(user, own_build):
    command = own_build(ANSWER)
    user.write(*FIX)
    git(user.home / "clone", "checkout", "--quiet", "--orphan", "unrelated")
    git(user.home / "clone", "commit", "--quiet", "--all", "--message", "never had the fault")
    assert "HEAD lacks" in user.json(*command, "--yes", status=4)["reason"]


def test_an_edit_during_the_build_gives_no_verdict(user, own_build):
    meanwhile = f"test ! -f {user.home}/busy || echo >>${{CMAKE_SOURCE_DIR}}/t.sh"
    lists = SCRIPT + f'add_custom_target(editor ALL sh -c "{meanwhile}" VERBATIM)\n'
    command = own_build({"CMakeLists.txt": lists, "t.sh": "exit 7"})
    user.write("busy", "")
    assert "t.sh changed in your clone" in user.json(*command, status=4)["reason"]


def test_nothing_of_the_users_is_lost(user, own_build):
    lists = SCRIPT + (
        "add_custom_target(format sed -i s/7/8/ ${CMAKE_SOURCE_DIR}/unformatted)\n"
        "add_executable(extra EXCLUDE_FROM_ALL extra.c)\n"
    )
    files = {
        "CMakeLists.txt": lists,
        "t.sh": "echo written meanwhile >draft.txt; exit 7",
        "unformatted": "7",
        "extra.c": "int main(void) {}\n",
    }
    steps = CONFIGURE, f"{BUILD} --target clean format", BUILD, CTEST
    command = own_build(files, steps=steps)
    by_hand(user, "ninja", "-C", "clone/out", "extra")
    mine = user.write("clone/out/mine.txt", "")
    built = (user.home / "clone/out/extra").stat().st_mtime_ns
    plan = user.run(*command, "--dry-run").out
    assert subprocess.run(["bash", "-c", plan], cwd=user.home, env=user.environment).returncode
    (user.home / "clone/out/draft.txt").unlink()
    result = user.json(*command, status=1)
    assert mine.exists() and (user.home / "clone/out/extra").stat().st_mtime_ns == built
    assert (user.home / "clone/unformatted").read_text() == "7"
    assert not (user.home / "clone/out/draft.txt").exists()
    assert os.path.exists(f"{result['directory']}/set-aside/draft.txt")


def test_nothing_stale_is_tested(user, own_build):
    """ninja knows neither that the test starts `helper`, nor that a step copies `data`."""
    lists = (
        HEAD
        + """add_executable(helper EXCLUDE_FROM_ALL helper.c)
add_executable(t t.c)
add_custom_command(TARGET t POST_BUILD COMMAND cp ${CMAKE_SOURCE_DIR}/data .)
add_test(NAME t COMMAND sh -c "test ! -f helper || ./helper && grep good data || exit 7")
"""
    )
    main = "int main(void) { return %d; }\n"
    files = {"CMakeLists.txt": lists, "helper.c": main % 1, "t.c": main % 0, "data": "bad"}
    command = own_build(files)
    by_hand(user, "ninja", "-C", "clone/out", "all", "helper")
    user.run(*command, status=1)
    user.write("clone/data", "good")
    user.write("clone/helper.c", main % 0)
    assert user.json(*command, status=None)["tests"][0]["passed"]


def test_a_tree_that_cannot_serve_is_refused(user, own_build):
    *command, tree = own_build({"CMakeLists.txt": "project(p NONE)\n" + SCRIPT, "t.sh": "false"})
    assert "--rev cannot apply" in user.run(*command, tree, "--rev", "ci", status=2).err
    assert "not configured it" in user.run(*command, "clone", status=2).err
    shutil.copytree(user.home / tree, user.home / "copy")
    assert "moved or copied" in user.run(*command, "copy", status=2).err
    edit(user.home, "copy/CMakeCache.txt", "=Ninja", "=Unix Makefiles")
    assert "-G Ninja" in user.run(*command, "copy", status=2).err
    by_hand(user, "cmake", "-GNinja", "-S", "clone", "-B", "clone")
    assert "holds the sources" in user.run(*command, "clone", status=2).err


def configure_llvm(user, options):
    git(user.home, "clone", "--quiet", "--shared", user.world.clone, "clone")
    user.environment |= {"CC": "clang", "CXX": "clang++", **thrift.variables(user.world)}
    script = "python3", "clone/buildbot/configure.py", "-s", user.home / "clone", "-o", "clone/out"
    by_hand(user, *script, *options.split(), "-DCMAKE_CXX_COMPILER_LAUNCHER=ccache")


def fix_runtime(user):
    git(user.home / "clone", "checkout", "--quiet", "fixed", "--", "sycl/source")


def test_an_e2e_fix_is_held_against_cis_toolchain(user):
    recipe = user.recipe("Basic/range.cpp")
    configure_llvm(user, POST_COMMIT.replace("--hip --cuda", ""))
    fix_runtime(user)
    before = files_in(user.home / "clone")
    result = user.json("replay", recipe, "--build", "clone/out")
    assert result["tests"][0]["proof"]["reproductions"] and user.github.count("/zip") == 1
    assert "options" not in differences(result) and not configured_in_cache(user)
    assert files_in(user.home / "clone") == before


def test_a_unit_test_needs_no_compiler_and_the_scripts_flags_are_compared(user, world):
    log = world.build(check="check-sycl-unittests") / "job.log"
    configure_llvm(user, POST_COMMIT + " -t MinSizeRel")
    command = "run", log, "--build", "clone/out"
    result = user.json(*command, status=1)
    assert differences(result)["options"]["local"] == "CMAKE_BUILD_TYPE=MinSizeRel"
    assert not (user.home / "clone/out/bin/clang++").exists()
    fix_runtime(user)
    user.run(*command)
    assert not configured_in_cache(user)


def test_a_lit_test_that_was_edited_with_the_code_is_not_called_fixed(user, world):
    log = world.build(check="check-llvm") / "job.log"
    configure_llvm(user, POST_COMMIT)
    command = "run", log, "--build", "clone/out", "--test", "fold.ll"
    user.run(*command, status=1)
    edit(user.home / "clone", "llvm/tools/opt.sh", "41", "42")
    user.run(*command)
    with open(user.home / "clone/llvm/test/fold.ll", "a") as test:
        test.write("; CHECK-NOT: nonsense\n")
    assert "--working-tree" in user.json(*command, status=4)["reason"]
    assert not configured_in_cache(user)


def test_a_fix_that_was_built_by_hand_and_taken_back_is_none(user, own_build):
    command = own_build(ANSWER)
    user.run(*command, status=1)
    shutil.copy2(user.home / FIX[0], user.home / "saved.c")
    user.write(*FIX)
    by_hand(user, "ninja", "-C", "clone/out")
    os.rename(user.home / "saved.c", user.home / FIX[0])
    user.write("clone/README", "another change")
    assert "answer.c has changed but looks older" in user.json(*command, status=4)["reason"]


def test_a_comment_names_no_build_tree_outside_the_home(user, project, tmp_path):
    project(ANSWER)
    by_hand(user, "cmake", "-GNinja", "-S", "clone", "-B", tmp_path / "private")
    command = "run", "job.log", "--build", tmp_path / "private", "--markdown", "-"
    comment = user.run(*command, status=1).out
    assert "--build BUILD" in comment and "private" not in comment
