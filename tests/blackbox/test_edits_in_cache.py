"""Edits made in a shell are saved, and no edit or stray file in the cache changes a verdict."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness.history import FIX
from harness.projects import CONFIGURE, HEAD, LIT_CONFIG, PROGRAM, RUN_LIT, SCRIPT
from harness.user import wait_until

RANGE = "range.cpp"
SUITE = "$HOME/.cache/cirepro/tests/*/src/sycl/test-e2e"
HEADER = "include/sycl/sycl.hpp"
MEND_TEST = f"sed -i 's/== 8/!= 8/' {SUITE}/Basic/range.cpp\n"
NO_ASSERTS = "printf '#undef assert\\n#define assert(x)\\n'"
SKIP_ALL = "config.unsupported = True\n"


def saved(user, what):
    return sorted((user.results.parent / "edits").glob(f"*-{what}.patch"))


def open_shell(user, recipe, typed):
    """Returns once the shell has done what was typed."""
    shell = user.start("shell", recipe, stdin=subprocess.PIPE, start_new_session=True)
    shell.stdin.write(typed + "echo typed\n")
    shell.stdin.flush()
    assert "typed\n" in iter(shell.stdout.readline, "")
    return shell


def test_the_saved_patch_holds_the_edits_and_the_next_replay_does_not(user):
    recipe = user.recipe(RANGE)
    typed = MEND_TEST + f"cd {SUITE}; echo new >'Basic/my nötes'; rm Basic/hang.cpp; again\n"
    done = user.run("shell", recipe, input=typed)
    (patch,) = saved(user, "sources")
    assert "It passed." in done.err and f"saved in {patch}" in done.err
    assert len(re.findall("(?m)^diff ", patch.read_text())) == 3
    user.run("replay", recipe, status=1)
    changed = user.json("replay", recipe, "--patch", patch, status=None)
    assert changed["runs"] > 0 and changed["reproductions"] == 0

    user.run("shell", recipe, input="again\n")
    assert list(patch.parent.iterdir()) == [patch]


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_edits_are_saved_however_the_shell_ends(user, ending):
    recipe = user.recipe(RANGE)
    typed = MEND_TEST + f"{NO_ASSERTS} | tee -a {user.cache}/toolchains/*/{HEADER}\n"
    shell = open_shell(user, recipe, typed)
    os.killpg(shell.pid, ending)
    user.finish(shell, None)
    if ending == signal.SIGKILL:
        user.run("cache", "prune", "--all")
        user.run("replay", recipe, status=1)
    assert "!= 8" in saved(user, "sources")[0].read_text()
    assert f"+++ b/{HEADER}" in saved(user, "toolchain")[0].read_text()
    user.run("replay", recipe, status=1)
    assert user.github.count("/zip") == 1


def test_an_edit_of_the_toolchain_after_the_shell_is_saved_too(user):
    recipe = user.recipe(RANGE)
    user.run("shell", recipe, input="")
    (header,) = user.cache.glob(f"toolchains/*/{HEADER}")
    original, stamp = header.read_text(), header.stat()
    header.write_text("#error" + original[6:])
    os.utime(header, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    user.run("cache", "prune", "--all")
    user.run("replay", recipe, status=1)
    assert "+#error" in saved(user, "toolchain")[0].read_text()
    assert header.read_text() == original


def test_a_waiting_replay_sees_none_of_the_shells_edits(user):
    recipe = user.recipe(RANGE)
    shell = open_shell(user, recipe, "")
    waiting = user.start("replay", recipe)
    assert any("waiting for another" in line for line in iter(waiting.stderr.readline, ""))
    typed = MEND_TEST + (
        f"{NO_ASSERTS} | tee -a {user.cache}/toolchains/*/{HEADER}\n"
        f"echo '{SKIP_ALL}' | tee -a $(find $PWD/.. -name lit.site.cfg.py)\n"
        f"cd {SUITE}; echo '{SKIP_ALL}' >Basic/lit.local.cfg\n"
    )
    user.finish(shell, 0, typed)
    user.finish(waiting, 1)
    assert "lit.site.cfg.py" in saved(user, "build")[0].read_text()


def test_an_edit_of_an_overlay_reaches_no_other_toolchain(user, world):
    subprocess.run(["cp", "-a", world.build() / "toolchain", user.home / "kit"], check=True)
    before = (user.home / "kit/bin/clang++").read_text()
    command = user.recipe(RANGE), "--toolchain", "kit", "--from", "overlay"
    typed = f"sed 's/ -w / -w -DNDEBUG /' {user.home}/kit/bin/clang++ >$(which clang++); again\n"
    assert "It passed." in user.run("shell", *command, input=typed).err
    assert (user.home / "kit/bin/clang++").read_text() == before
    assert "-DNDEBUG" in saved(user, "toolchain")[0].read_text()
    user.run("replay", *command, status=1)

    (header,) = user.cache.glob(f"overlays/*/toolchain/{HEADER}")
    header.write_text("#error")
    user.run("replay", *command, status=1)


def test_an_edit_of_a_source_build_is_a_patch_that_fixes_it(user):
    recipe = user.recipe(RANGE, expired=True)
    typed = f"sed -i 's/{FIX[1]}/{FIX[2]}/' {user.cache}/builds/*/src/{FIX[0]}; again\n"
    user.run("shell", recipe, input=typed)
    (patch,) = saved(user, "*")
    user.run("replay", recipe, "--patch", patch, status=0)


def test_what_was_changed_without_a_shell_is_undone(user):
    recipe = user.recipe(RANGE)
    user.run("replay", recipe, status=1)
    (toolchain,) = user.cache.glob("toolchains/*")
    (suite,) = user.cache.glob("tests/*/src/sycl/test-e2e")
    (configured,) = user.cache.glob("tests/*/e2e-*")

    # A full disk leaves Python's compiled files cut short, and Python then fails on them.
    (compiled,) = user.cache.glob("tests/*/src/llvm/utils/lit/lit/__pycache__/main.*.pyc")
    os.truncate(compiled, 100)
    (suite / "Basic/lit.local.cfg").write_text(SKIP_ALL)
    (toolchain / "include/cassert").write_text("#define assert(x)\n")
    strays = [suite.parent / "stray", configured / "stray"]
    for stray in strays:
        stray.touch()
    user.run("replay", recipe, status=1)
    assert user.github.count("/zip") == 1 and not any(map(Path.exists, strays))

    (toolchain / HEADER).write_text("#error")
    (configured / "lit.site.cfg.py").write_text(SKIP_ALL)
    user.run("replay", recipe, status=1)
    assert user.github.count("/zip") == 2


def test_a_program_that_is_replaced_by_an_older_file_is_built_again(user, project):
    command = project({"CMakeLists.txt": PROGRAM, "t.c": "int main() { return 1; }"})
    user.run(*command, status=1)
    (program,) = user.cache.glob("builds/*/build/t")
    built = program.stat()
    program.write_bytes(Path("/bin/true").read_bytes())
    os.utime(program, ns=(built.st_atime_ns, built.st_mtime_ns))
    user.run(*command, status=1)


def test_a_stray_configuration_above_a_test_in_a_large_tree_is_removed(user, project):
    large = {f"large/{number}": "" for number in range(600)}
    files = {"CMakeLists.txt": HEAD, "lit.cfg.py": LIT_CONFIG, "large/far/a/a.t": "RUN: false"}
    command = project(large | files, steps=(CONFIGURE, f"{RUN_LIT} src"))
    user.run(*command, status=1)
    (sources,) = user.cache.glob("builds/*/src")
    (sources / "large/far/lit.local.cfg").write_text(SKIP_ALL)
    user.run(*command, status=1)


# It fails only where no earlier run has been. The first run ends when the test lets it.
FIRST_RUN_FAILS = """test -f {mark} && exit 0
touch {home}/started; until test -f {home}/go; do sleep 0.05; done; touch {mark}; exit 1
"""


def run_one_behind_another(user, command):
    first = user.start(*command)
    wait_until((user.home / "started").exists)
    second = user.start(*command)
    assert any("waiting for another" in line for line in iter(second.stderr.readline, ""))
    user.write("go", "")
    user.finish(first, 1)
    user.finish(second, 1)


def test_a_second_replay_neither_waits_for_a_test_nor_sees_what_it_left(user, project):
    user.write("go", "")
    script = f"""test -f seen && exit 0; touch seen
mkdir {user.home}/started 2>/dev/null && until test -f {user.home}/go; do sleep 0.05; done; exit 1
"""
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": script})
    (user.home / "go").unlink()
    (user.home / "started").rmdir()
    user.environment["CIREPRO_SANDBOX"] = "off"
    first = user.start(*command)
    wait_until((user.home / "started").exists)
    user.run(*command, status=1)
    assert first.poll() is None
    user.write("go", "")
    user.finish(first, 1)


def test_a_small_build_does_not_wait_for_another(user, project):
    step = f"test ! -p {user.home}/hold || (touch {user.home}/started; cat {user.home}/hold)"
    lists = SCRIPT + f'if(SLOW)\nadd_custom_target(slow ALL sh -c "{step}" VERBATIM)\nendif()\n'
    command = project({"CMakeLists.txt": lists, "t.sh": "false"})
    os.mkfifo(user.home / "hold")
    user.environment["CIREPRO_SANDBOX"] = "off"
    first = user.start(*command, "--option=-DSLOW=ON")
    wait_until((user.home / "started").exists)
    user.run(*command, status=1)
    (user.home / "hold").write_text("")
    user.finish(first, 1)


def test_a_waiting_replay_does_not_see_what_a_test_left_in_the_checkout(user, world):
    lines = ["// RUN: sh %s", *FIRST_RUN_FAILS.format(mark="$0.seen", home=user.home).splitlines()]
    header = f"--- /dev/null\n+++ b/sycl/test-e2e/new.cpp\n@@ -0,0 +1,{len(lines)} @@\n"
    patch = user.write("new.patch", header + "".join(f"+{line}\n" for line in lines))
    recipe = user.write(
        "recipe.yaml",
        f"version: 1\nprofile: intel-llvm\nsource: {{commit: '{world.sha('broken')}'}}\n"
        "failures: [{test: 'SYCL :: new.cpp', suite: e2e}]\n",
    )
    setup = "--source", world.clone, "--patch", patch, "--toolchain", world.build() / "toolchain"
    user.environment["CIREPRO_SANDBOX"] = "off"
    run_one_behind_another(user, ("replay", recipe, *setup, "--yes"))


def test_what_an_editor_writes_after_the_shell_is_saved_too(user):
    recipe = user.recipe(RANGE)
    user.run("shell", recipe, input="")
    (test,) = user.cache.glob("*/*/src/sycl/test-e2e/Basic/range.cpp")
    test.write_text("// RUN: true\n")
    user.run("replay", recipe, status=1)
    assert "+// RUN: true" in saved(user, "sources")[0].read_text()
