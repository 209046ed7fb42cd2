"""One recipe across devices and factors, and results made apart."""

import json
import shutil
import signal
from pathlib import Path

import pytest

from harness.projects import SCRIPT
from harness.user import step_logs, wait_until
from harness.world import ICD_LIBRARIES, IRIS, ROOT, UHD


def verdicts(matrix):
    return {tuple(cell["factors"].values()): cell["verdict"] for cell in matrix["cells"]}


def test_every_local_device(user, world):
    hardware = world.opencl("pocl", "oclgrind", "llvmpipe")
    recipe = user.recipe("large_work_group", device="opencl:cpu", machine=world.opencl("oclgrind"))
    matrix = user.json("matrix", recipe, "-o", "matrix.json", env=hardware)
    failing = sorted(
        cell["factors"]["device"] for cell in matrix["cells"] if cell["verdict"] == "reproduced"
    )
    assert failing == ["opencl:Oclgrind", "opencl:llvmpipe"] and len(matrix["cells"]) == 3
    claim = matrix["finding"].split(";")[0]
    assert (
        "Oclgrind" in claim
        and "llvmpipe" in claim
        and "pthread" not in claim
        and "on no other" in claim
    )
    assert "device and driver always change together" in matrix["finding"]
    table = user.run("compare", "matrix.json").out.splitlines()
    assert table[1].startswith("CI") and "FAILED" in table[1]
    assert len({line.index("REPRODUCED") - 4 * ("NOT" in line) for line in table[2:5]}) == 1


def test_a_plain_opencl_program_is_pinned_too(user, world):
    log = world.plain(
        "", "cd build\nctest --output-on-failure -R work-group", machine=world.opencl("oclgrind")
    )
    user.run("recipe", log, "-o", "recipe.yaml")
    matrix = user.json(
        "matrix",
        "recipe.yaml",
        "--vary",
        "device=pocl,oclgrind",
        env=world.opencl("pocl", "oclgrind"),
    )
    assert verdicts(matrix) == {("pocl",): "not-reproduced", ("oclgrind",): "reproduced"}


def test_the_finding_names_an_architecture(user, world):
    matrix = user.json(
        "matrix", user.recipe("iris_only"), env=world.level_zero(IRIS, UHD) | world.opencl("pocl")
    )
    assert [cell["verdict"] for cell in matrix["cells"]] == [
        "reproduced",
        "not-reproduced",
        "not-reproduced",
    ]
    matrix = user.json(
        "matrix",
        "recipe.yaml",
        "--vary",
        "device=level_zero:0,level_zero:1,cuda:gpu",
        env=world.level_zero(IRIS, UHD),
    )
    assert matrix["finding"] == (
        "Fails on every tgllp cell that gave a clear "
        "answer and on no other; 1 cell could not run."
    )


def test_the_example_file_crosses_compiler_and_option(user):
    matrix = user.json("matrix", user.recipe("range.cpp"), "--matrix", ROOT / "configs/matrix.yaml")
    assert [key for key, verdict in verdicts(matrix).items() if verdict != "not-reproduced"] == [
        ("clang", "on")
    ]
    assert matrix["finding"] == "Fails only where compiler is clang and option.no-assertions is on."


def test_cells_share_a_build(user):
    matrix = user.json(
        "matrix", user.recipe("flaky", tries=60, expired=True), "--vary", "env.SYCL_LOSE_RACE=0,1,2"
    )
    assert verdicts(matrix) == {
        ("0",): "not-reproduced",
        ("1",): "reproduced",
        ("2",): "not-reproduced",
    }
    assert sum(len(step_logs(cell, "configure")) for cell in matrix["cells"]) == 1


def test_revisions_and_toolchains(user, world):
    recipe = user.recipe("range.cpp")
    matrix = user.json("matrix", recipe, "--vary", "rev=broken,build-break,fixed", "--yes")
    assert list(verdicts(matrix).values()) == ["reproduced", "inconclusive", "not-reproduced"]
    kits = ",".join(str(world.build(tag) / "toolchain") for tag in ("fixed", "broken"))
    assert list(verdicts(user.json("matrix", recipe, "--vary", f"toolchain={kits}")).values()) == [
        "not-reproduced",
        "reproduced",
    ]


@pytest.mark.skipif(not Path(ICD_LIBRARIES["oclgrind"]).exists(), reason="there is no Oclgrind")
def test_unpacked_drivers(user, world, home):
    recipe = user.recipe("range.cpp")
    user.write("grind/etc/OpenCL/vendors/grind.icd", "/opt/absent/liboclgrind-rt-icd.so\n")
    shutil.copy(ICD_LIBRARIES["oclgrind"], home / "grind")
    shutil.copytree(Path(world.level_zero()["ZE_ENABLE_ALT_DRIVERS"]).parent, home / "neo/usr/lib")
    matrix = user.json(
        "matrix",
        recipe,
        "--vary",
        "driver=system,grind,neo,absent",
        env={"ZE_STANDIN_DEVICES": UHD},
    )
    assert [(cell["device"]["name"] or "none")[:7] for cell in matrix["cells"]] == [
        "pthread",
        "Oclgrin",
        "Intel(R",
        "none",
    ]


def hanging(user):
    return [
        pid
        for pid, line in user.processes().items()
        if line.strip().endswith("hang.cpp.tmp.out") and line.startswith("/") and "env" not in line
    ]


def test_cells_overlap_only_on_different_devices(user, world):
    recipe = user.edit(
        user.recipe("range.cpp"), lambda r: r.update(failures=[{"test": "SYCL :: Basic/hang.cpp"}])
    )
    matrix = user.start(
        "matrix",
        recipe,
        "--vary",
        "device=level_zero:0,level_zero:1",
        "--vary",
        "env.SYCL_X=1,2",
        "--max-jobs",
        "4",
        env=world.level_zero(IRIS, UHD),
    )
    wait_until(
        lambda: len(list(user.results.glob("*/*-devices.log"))) >= 8 and len(hanging(user)) >= 4
    )
    assert len(list(user.results.glob("*/*-test.log"))) == 2
    matrix.send_signal(signal.SIGINT)
    user.finish(matrix, 130)
    assert not user.processes()


def test_an_interrupted_matrix_resumes(user):
    command = ("matrix", user.recipe("range.cpp"), "--vary", "env.SYCL_X=1,2,3", "--max-jobs", "1")
    first = user.start(*command)
    while "reproduced" not in first.stderr.readline():
        assert first.poll() is None
    first.send_signal(signal.SIGINT)
    user.finish(first, 130)
    done = user.run(*command, "--json")
    assert "resuming: 1 of 3" in done.err and len(json.loads(done.out)["cells"]) == 3
    assert "resuming" not in user.run(*command).err


def test_results_made_apart_are_compared(user, world):
    recipe = user.recipe("iris_only")
    user.run("replay", recipe, "-o", "mine.json", env=world.level_zero(UHD), status=0)
    user.run("replay", recipe, "-o", "theirs.json", env=world.level_zero(IRIS), status=1)
    compared = user.json("compare", "mine.json", "theirs.json")
    assert (
        compared["finding"] == "Fails on every tgllp cell and on no other."
        and not compared["warnings"]
    )
    assert [list(cell["factors"]) for cell in compared["cells"]] == [["device"], ["device"]]
    user.run(
        "replay",
        recipe,
        "--test",
        "Basic/range.cpp",
        "--rev",
        "moved",
        "--yes",
        "-o",
        "other.json",
        status=1,
    )
    out = user.run("compare", "mine.json", "other.json").out
    assert "different recipes" in out and "different commits" in out


def test_cells_that_share_a_tree_do_not_share_a_scratch_file(user, world, project):
    script = "echo FAIL: odd >scratch; sleep 2; ! grep FAIL scratch; s=$?; rm -f scratch; exit $s"
    command = project({"CMakeLists.txt": SCRIPT, "t.sh": script})
    user.run("recipe", "job.log", "-o", "recipe.yaml")
    drivers = world.opencl("pocl", "oclgrind")
    matrix = user.json("matrix", "recipe.yaml", *command[2:], env=drivers, status=None)
    assert [cell["verdict"] for cell in matrix["cells"]] == ["reproduced"] * 2
