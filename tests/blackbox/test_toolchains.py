"""Where the toolchain comes from, and that builds are reused but never stale."""

import io
import shutil
import zipfile

import pytest

from harness.github import tarball
from harness.projects import BUILD, CONFIGURE, CTEST, SCRIPT
from harness.user import differences, step_logs

RANGE = "range.cpp"


def artifact_of(content):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("llvm_sycl.tar.gz", content)
    return packed.getvalue()


def test_the_artifact_is_downloaded_once_and_nothing_is_built(user):
    recipe = user.recipe(RANGE)
    for _ in range(2):
        result = user.json("replay", recipe, status=1)
        assert not step_logs(result, "build") and "toolchain" not in differences(result)
    assert user.github.count("artifacts/1/zip") == 1 and not step_logs(result, "configure-tests")
    (sources,) = user.cache.glob("tests/*/src")
    assert (sources / "sycl/test-e2e").exists() and not (sources / "sycl/source").exists()


def test_an_expired_artifact_leads_to_cis_own_runtime_and_never_to_a_bare_nightly(user, world):
    user.github.add_nightly(
        "2025-03-11", world.sha("fixed"), tarball(world.build("fixed") / "toolchain")
    )
    recipe = user.recipe(RANGE, expired=True)
    result = user.json("replay", recipe, "--yes", status=1)
    assert step_logs(result, "build") and "has expired" in result["notes"][0]
    assert "has expired" in user.json("replay", recipe, "--from", "artifact", status=4)["reason"]
    shown = user.in_terminal("replay", recipe, answers="y\n")
    assert "REPRODUCED" in shown and "NOT REPRODUCED" not in shown


def test_the_nearest_nightly_is_a_stated_substitute(user, world):
    for date in ("2025-03-05", "2025-03-11", "2025-03-15"):
        user.github.add_nightly(
            date, world.sha("mended"), tarball(world.build("fixed") / "toolchain")
        )
    result = user.json("replay", user.recipe(RANGE), "--from", "nightly", status=0)
    assert (
        differences(result)["toolchain"]["local"]
        == f"nightly-2025-03-11 (commit {world.sha('mended')[:12]}, assertions on)"
    )


def test_an_artifact_that_cannot_start_falls_through(user, world, home):
    shutil.copytree(world.build() / "toolchain", home / "newer")
    (home / "newer/bin/clang++").write_text(
        '#!/bin/sh\necho "version GLIBC_2.99 not found" >&2; exit 1\n'
    )
    result = user.json(
        "run", user.failed_job(RANGE, artifact=artifact_of(tarball(home / "newer"))), status=1
    )
    assert "GLIBC_2.99" in result["notes"][0] and step_logs(result, "build")


def test_an_interrupted_download_resumes(user):
    recipe = user.recipe(RANGE)
    whole = user.github.blobs["/artifacts/1"]
    storage = user.github.storage
    storage.faults.append(
        (
            "/artifacts",
            lambda request: "Range" not in request.headers
            and request.send(200, whole[:5000], length=len(whole)),
        )
    )
    user.run("replay", recipe, status=1)
    assert [headers.get("Range") for path, headers in storage.requests if "/artifacts" in path] == [
        None,
        "bytes=5000-",
    ]


def test_a_damaged_download_is_not_kept(user):
    recipe = user.recipe(RANGE)
    user.github.blobs["/artifacts/1"] = user.github.blobs["/artifacts/1"][:-1] + b"x"
    assert "SHA-256" in user.json("replay", recipe, "--from", "artifact", status=4)["reason"]
    assert not list(user.cache.glob("toolchains/*"))


@pytest.mark.parametrize("name", ["dpclang++", "icpx"])
def test_other_toolchain_layouts(user, world, home, name):
    shutil.copytree(world.build() / "toolchain", home / "kit")
    (home / "kit/bin/clang++").rename(home / "kit/bin" / name)
    result = user.json("replay", user.recipe("barrier_event"), "--toolchain", "kit", status=1)
    assert f"kit/bin/{name} " in result["tests"][0]["output"] and not user.github.count("/zip")


def test_builds_are_reused_and_never_stale(user):
    recipe = user.recipe(RANGE, expired=True)
    user.run("replay", recipe, status=1)
    again = user.json("replay", recipe, status=1)
    assert "Building" not in step_logs(again, "build")[0] and not step_logs(again, "configure")
    # Code that needs consent has build trees of its own, so this is a trusted commit.
    nearby = step_logs(user.json("replay", recipe, "--rev", "mended", status=0), "build")[0]
    assert "range.cpp" in nearby and "queue.cpp" not in nearby and "RangeTests" not in nearby
    user.run("replay", recipe, "--rev", "build-break", "--yes", status=4)
    user.run("replay", recipe, status=1)
    sources = min(user.cache.glob("builds/*/src"))
    (sources / "sycl/test-e2e/Basic/range.cpp").write_text("// RUN: true\n")
    user.run("replay", recipe, status=1)
    assert list(user.home.glob(".cache/ccache/*"))


@pytest.mark.parametrize(
    "change", [["--compiler", "gcc"], ["--without=--no-assertions"], ["--rev", "fixed", "--yes"]]
)
def test_a_change_forces_a_source_build(user, world, change):
    recipe = user.recipe(RANGE)
    assert step_logs(
        user.json("replay", recipe, "--toolchain", world.build() / "toolchain", *change, status=0),
        "build",
    )
    user.run("replay", recipe, "--from", "artifact", *change, status=2)


def test_an_edited_recipe_does_not_use_cis_artifact(user):
    user.run(
        "replay",
        user.edit(user.recipe(RANGE), lambda r: r["configure"]["args"].remove("--no-assertions")),
        status=0,
    )


def test_a_missing_sdk_that_the_failure_needs(user):
    recipe = user.edit(
        user.recipe(RANGE, expired=True),
        lambda r: r.update(device={"backend": "hip", "type": "gpu"}),
    )
    assert "SDK" in user.json("replay", recipe, status=4)["reason"]


def test_a_toolchain_that_only_compiles_kernels_shadows_nothing(user, world, project):
    files = {
        "CMakeLists.txt": SCRIPT + "file(WRITE ${CMAKE_BINARY_DIR}/given ${UR_DPCXX})\n",
        "t.sh": (
            'echo "FAIL: with $(basename $(cat given)) and '
            '[$LD_LIBRARY_PATH]" | sed s,/[^:]*build/lib,,; exit 1'
        ),
    }
    command = project(files, steps=(f"{CONFIGURE} -DUR_DPCXX=./dpcpp/bin/clang++", CTEST))
    assert "--toolchain" in user.json(*command, status=4)["reason"]
    user.run(*command, "--toolchain", world.build() / "toolchain", status=1)


def test_the_nightly_that_ci_downloaded_is_no_substitute(user, world, project):
    for date in ("2025-01-05", "2025-03-11"):
        user.github.add_nightly(date, world.sha("fixed"), tarball(world.build() / "toolchain"))
    download = "false && wget /releases/download/nightly-2025-01-05/sycl_linux.tar.gz; true"
    steps = (download, f"{CONFIGURE} -DUR_DPCXX=./dpcpp/bin/clang++", CTEST)
    result = user.json(*project({"CMakeLists.txt": SCRIPT, "t.sh": "false"}, steps=steps), status=1)
    (toolchain,) = (row for row in result["setup"] if row["factor"] == "toolchain")
    assert toolchain["local"] == "nightly-2025-01-05" and "toolchain" not in differences(result)


UR_LISTS = """cmake_minimum_required(VERSION 3.20)
project(p C CXX)
add_library(ur_adapter_opencl MODULE empty.c)
add_library(unrelated SHARED empty.c)
add_library(cases OBJECT cases.cpp)
link_libraries(gtest gtest_main)
add_executable(device-test $<TARGET_OBJECTS:cases>)
if(UR_DPCXX)
  add_executable(kernel-test $<TARGET_OBJECTS:cases>)
endif()
"""


def test_a_unified_runtime_case_builds_its_binary_and_takes_a_nightly_only_for_kernels(
    user, world, project
):
    user.github.add_nightly("2025-01-05", world.sha("fixed"), tarball(world.build() / "toolchain"))
    files = {
        "CMakeLists.txt": UR_LISTS,
        "empty.c": "int nothing;\n",
        "cases.cpp": "#include <gtest/gtest.h>\nTEST(urDeviceTest, Fails) { ASSERT_EQ(1, 2); }\n",
    }
    download = "false && wget /releases/download/nightly-2025-01-05/sycl_linux.tar.gz; true"
    steps = download, f"{CONFIGURE} -DUR_DPCXX=./dpcpp/bin/clang++", BUILD, "build/device-test"
    _, log, *options = project(files, steps=steps)
    result = user.json("run", log, *options, status=1)
    (built,) = step_logs(result, "build")
    assert "ur_adapter_opencl" in built and "unrelated" not in built
    assert not list(user.cache.glob("toolchains/*")) and "options" not in differences(result)

    log.write_text(log.read_text().replace("build/device-test", "build/kernel-test"))
    result = user.json("run", log, *options, status=1)
    assert "kernel-test" in step_logs(result, "build")[-1] and list(user.cache.glob("toolchains/*"))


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
