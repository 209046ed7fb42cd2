"""bundle, with the miniature's toolchain. test_real_level_zero.py bundles a real SYCL failure."""

import json
import shutil
import subprocess

import pytest

from harness import families, thrift
from harness.github import TOKEN
from harness.history import edit, git
from harness.projects import UNIT

RUN = "// RUN: %{build} -o %t.out\n// RUN: %{run} %t.out\n"


@pytest.fixture
def toolchain(world):
    return world.build() / "toolchain"


@pytest.fixture
def bundle(user, toolchain):
    """Adds files to the E2E suite, and bundles the first, which fails."""

    def make(files, *options, status=0, as_json=True):
        patch = ""
        for name, text in files.items():
            lines = text.splitlines()
            patch += f"--- /dev/null\n+++ b/sycl/test-e2e/{name}\n@@ -0,0 +1,{len(lines)} @@\n"
            patch += "".join(f"+{line}\n" for line in lines)
        user.write("new.patch", patch)
        user.write(
            "recipe.yaml",
            f"version: 1\nprofile: intel-llvm\nsource: {{commit: '{user.world.sha('broken')}'}}\n"
            f"failures: [{{test: 'SYCL :: {next(iter(files))}', suite: e2e}}]\n",
        )
        setup = "--source", user.world.clone, "--patch", "new.patch", "--toolchain", toolchain
        command = "bundle", "recipe.yaml", "--yes", "-o", "out"
        return (user.json if as_json else user.run)(*command, *setup, *options, status=status)

    return make


def run_script(user, directory, toolchain, **variables):
    environment = {"PATH": "/usr/bin:/bin"} | user.world.opencl("pocl") | variables
    command = [directory / "run.sh", toolchain]
    return subprocess.run(command, env=environment, cwd="/", text=True, capture_output=True)


def test_the_script_exits_as_replay_does(user, world, toolchain, tmp_path):
    variables = "SYCL_MARK=it's $HOME", f"SYCL_X={user.home}/x", f"MY_TOKEN={TOKEN}"
    options = [f"--env={variable}" for variable in variables]
    made = user.json("bundle", user.recipe("range.cpp"), *options, "-o", "out")
    assert made["files"] == ["README.md", "run.sh", "src/range.cpp"]
    moved = shutil.move(user.home / "out", tmp_path / "it's a $dir")
    shutil.rmtree(user.cache)
    everything = "".join(path.read_text() for path in moved.rglob("*") if path.is_file())
    assert str(user.home) not in everything and TOKEN not in everything
    assert "SYCL_MARK" in everything and "## Driver Version" in everything

    def status(*arguments, **variables):
        return run_script(user, moved, *arguments, **variables).returncode

    assert status(toolchain) == 1
    assert status(tmp_path) == 4
    assert status(toolchain, DEVICE="level_zero:gpu") == 4
    test = moved / "src/range.cpp"
    for body, expected in ("", 0), ("assert(1 == 2);", 3), ("return 1;", 3), ("no C++", 4):
        test.write_text(f"#include <cassert>\nint main() {{ {body} }}\n")
        assert status(toolchain) == expected, body


def test_headers_inputs_and_filecheck_come_along(user, bundle, toolchain):
    files = {
        "New/Deep/word.cpp": "// RUN: %{build} -I %S/../../Shared "
        "'-DWORD=\"%S/Inputs/word.txt\"' -o %t.out\n"
        "// RUN: %{run} %t.out '$x' $y | FileCheck %s\n// CHECK: right $x $y\n"
        '#include "../near.hpp"\n#include <far.hpp>\nint main(int, char **v) { say(v); }\n',
        "New/near.hpp": "#include <cstdio>",
        "New/Deep/Inputs/word.txt": "wrong",
        "Shared/far.hpp": '#include "further.hpp"',
        "Shared/further.hpp": 'void say(char **v) { char w[9]; fscanf(fopen(WORD, "r"), "%8s", w);'
        ' printf("%s %s %s", w, v[1], v[2]); }',
        "Shared/unused.hpp": "#error",
    }
    assert set(bundle(files)["files"]) == {"README.md", "run.sh"} | {
        f"src/{name}" for name in files if "unused" not in name
    }
    user.write("out/src/New/Deep/Inputs/word.txt", "right\n")
    assert run_script(user, user.home / "out", toolchain).returncode == 0


def test_a_test_that_needs_more_than_its_files_is_refused(user, bundle):
    """The header is named by a macro, so only running the bundle finds it missing."""
    test = RUN + '#define NAME "hidden.hpp"\n#include NAME\nint main() { assert(false); }'
    refusal = bundle({"New/macro.cpp": test, "New/hidden.hpp": "#include <cassert>"}, status=4)
    assert "cannot stand alone" in refusal["error"]["message"]
    assert "hidden.hpp" in refusal["error"]["message"]
    assert not list(user.home.glob("out*"))


def test_a_bundle_made_through_a_link_works_without_it(user, toolchain, tmp_path):
    (tmp_path / "real").mkdir()
    (user.home / ".cache").symlink_to(tmp_path / "real")
    user.run("bundle", user.recipe("range.cpp"), "-o", "out")
    shutil.rmtree(tmp_path / "real")
    out = user.home / "out"
    assert not any(str(tmp_path) in path.read_text() for path in out.rglob("*") if path.is_file())
    assert run_script(user, out, toolchain).returncode == 1


def test_a_test_that_needs_what_the_receiver_lacks_is_refused(user, bundle):
    """One finds the cache without naming it, and one needs a variable that is left out."""
    finder = f"ls {user.home.parent}/cirepro-*/.cache/cirepro/tests/*/src"
    for script, options in (finder, ()), ("test -n \"$MY_TOKEN\"", ["--env=MY_TOKEN=hush-hush"]):
        test = f"// RUN: sh %s\n{script} && exit 1\nexit 0"
        refusal = bundle({"New/needy.cpp": test}, *options, status=4)
        assert "does not fail in the same way" in refusal["error"]["message"]


def test_a_refusal_gives_githubs_runner_no_command(bundle):
    """No command names the file that the script reads, so the bundle lacks it."""
    script = "// RUN: sh %s\ntest -f $(dirname $0)/data && exit 1\necho ::error::mine; exit 2"
    refusal = bundle({"New/loud.cpp": script, "New/data": "x"}, status=4, as_json=False)
    assert "error::mine" in refusal.err and "\n::" not in refusal.err


def test_what_cannot_be_bundled_is_said(user, bundle):
    passing = bundle({"New/fine.cpp": RUN + "int main() {}"}, status=4)
    assert "not-reproduced" in passing["error"]["message"]

    unit = user.write(
        "unit.yaml",
        "version: 1\nprofile: intel-llvm\nsource: {commit: broken}\n"
        "failures: [{test: Range.Ends, runner: gtest}]\n",
    )
    assert "--reduce" in user.run("bundle", unit, "-o", "out", "--reduce", status=2).err
    unit.write_text(unit.read_text().replace("gtest", "catch2"))
    assert "cannot stand alone" in user.run("bundle", unit, "-o", "out", status=4).err
    assert "-o DIR" in user.run("bundle", unit, status=2).err
    kept = user.write("full/notes.txt", "mine")
    assert "not empty" in user.run("bundle", unit, "-o", "full", status=2).err
    assert kept.read_text() == "mine"


def receive(user, bundle, **variables):
    """Runs a bundle that needs no toolchain, in a directory of the receiver's own."""
    directory = user.home / "receiver"
    directory.mkdir(exist_ok=True)
    machine = thrift.variables(user.world) | {"CMAKE_CXX_COMPILER_LAUNCHER": "ccache"}
    environment = {"PATH": "/usr/bin:/bin", "HOME": str(directory)} | machine | variables
    command = [bundle / "run.sh"]
    return subprocess.run(command, env=environment, cwd=directory, text=True, capture_output=True)


def test_a_googletest_case_is_a_commit_and_one_command(user, world):
    log = families.unified_runtime_job(world, "OPENCL", "flush")
    user.run("recipe", user.write("job.log", log.read_text()), "-o", "recipe.yaml")
    made = user.json("bundle", "recipe.yaml", "--yes", "-o", "out")
    assert made["files"] == ["README.md", "run.sh"] and made["commit"] == world.sha("broken")
    out = user.home / "out"
    assert not any(str(user.home) in path.read_text() for path in out.iterdir())
    shutil.rmtree(user.cache)

    assert receive(user, out, **world.opencl("pocl")).returncode == 1
    (build,) = user.home.glob("receiver/*/build")
    without_device = receive(user, out, BUILD=build, **world.opencl())
    assert without_device.returncode == 4 and "no device" in without_device.stdout
    edit(out, "run.sh", "UR_QUEUE_FAULT=flush", "UR_QUEUE_FAULT=none")
    assert receive(user, out, BUILD=build, **world.opencl("pocl")).returncode == 0


def test_a_commit_that_the_server_may_lack_travels_as_a_patch(user, project):
    """ctest runs the case here, and its data is the user's own change."""
    lists = UNIT["CMakeLists.txt"].replace(" other_test", "") + (
        "enable_testing()\n"
        "add_test(NAME data COMMAND unit_test --data ${CMAKE_SOURCE_DIR}/data.txt)\n"
    )
    _, log, *options = project(UNIT | {"CMakeLists.txt": lists}, {"data.txt": "bad\nstill\n"})
    user.run("recipe", log, "-o", "recipe.yaml")
    out, clone = user.home / "out", user.home / "clone"
    ci, changed = git(clone, "rev-parse", "ci", "changed").split()
    command = "bundle", "recipe.yaml", *options, f"--option=-DMINE={user.home}/x"

    def pinned(*more):
        shutil.rmtree(out, ignore_errors=True)
        done = user.run(*command, *more, "-o", out, "--json")
        assert "-DMINE is left out" in done.err
        return json.loads(done.out)["commit"], (out / "change.patch").exists()

    assert pinned("--rev", "changed") == (changed, False)
    user.write("clone/notes.txt", "private")
    assert pinned("--working-tree") == (changed, False)
    user.github.faults.append(("/commits/", lambda request: request.send(422, {})))
    assert pinned("--rev", "changed") == (ci, True)
    merge = {"commit": changed, "parents": [ci, changed]}
    user.edit(user.home / "recipe.yaml", lambda recipe: recipe["source"].update(merge))
    assert pinned() == (ci, True)

    assert receive(user, out, REPOSITORY=user.home / "none").returncode == 4
    assert receive(user, out, REPOSITORY=clone).returncode == 1
    (data,) = user.home.glob("receiver/*/src/data.txt")
    assert "still" in data.read_text()
    data.write_text("good")
    assert receive(user, out).returncode == 0


CRASH = """// RUN: %{build} -o %t.out
// RUN: %{run} %t.out
extern "C" char *getenv(const char *);
extern "C" void abort();
int unrelated(int Value) { return Value * 2; }
int main() {
    if (*getenv("ONEAPI_DEVICE_SELECTOR") == 'o')
        abort();
}
"""


def test_a_reduction_needs_a_good_side_that_passes(user, bundle):
    refusal = bundle({"New/crash.cpp": CRASH}, "--reduce", "--good-device", "opencl:cpu", status=4)
    assert "does not pass with the good" in refusal["error"]["message"]


@pytest.mark.full
def test_a_reduced_test_still_passes_on_the_good_device(user, world, bundle, toolchain):
    gpu = world.level_zero("9A49")
    user.environment |= gpu
    options = "--device=opencl:cpu", "--reduce", "--good-device=level_zero:gpu", "--budget=3m"
    made = bundle({"New/crash.cpp": CRASH}, *options)
    reduced = (user.home / "out/src/crash.cpp").read_text()
    assert "unrelated" not in reduced and "ONEAPI_DEVICE_SELECTOR" in reduced
    assert made["reduced_bytes"] == len(reduced)
    assert (user.home / "out/src/crash.cpp.orig").read_text() == CRASH
    out = user.home / "out"
    assert run_script(user, out, toolchain, **gpu).returncode == 1
    assert run_script(user, out, toolchain, DEVICE="level_zero:gpu", **gpu).returncode == 0


@pytest.mark.full
def test_a_reduced_test_still_passes_with_the_good_toolchain(user, bundle, toolchain):
    good = shutil.copytree(toolchain, user.home / "good", symlinks=True)
    user.write("good/include/sycl/sycl.hpp", "#define MENDED\n")
    test = RUN + "#include <sycl/sycl.hpp>\nint main() {\n#ifndef MENDED\nreturn 7;\n#endif\n}\n"
    made = bundle({"New/old.cpp": test}, "--reduce", "--good-toolchain", good, "--budget=45s")
    assert made["reduced_bytes"] < made["original_bytes"]
    assert run_script(user, user.home / "out", toolchain).returncode == 1
    assert run_script(user, user.home / "out", good).returncode == 0
