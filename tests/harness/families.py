"""Real jobs of the miniature, one of each family that upstream's workflows have."""

import json

from .github import GitHub
from .history import CATCH2_HEADER, CATCH2_LIBRARIES, git
from .workflow import Job
from .world import ARTIFACT, BUILD_JOB, IMAGE, digest, lit_with, save_log

CTS = "KhronosGroup/SYCL-CTS"
CTS_BUILD_JOB, CTS_RUN_JOB = "Build SYCL-CTS for Linux", "SYCL-CTS on L0 gen12"
CTS_FILES = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
project(sycl_cts CXX)
if(NOT SYCL_IMPLEMENTATION STREQUAL DPCPP OR NOT EXISTS "${DPCPP_INSTALL_DIR}/bin/sycl-ls")
  message(FATAL_ERROR "No SYCL implementation was given")
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_definitions(FULL=$<BOOL:${SYCL_CTS_ENABLE_FULL_CONFORMANCE}>)
add_custom_target(test_conformance)
foreach(category range event)
  add_executable(test_${category} ${category}.cpp)
  target_link_libraries(test_${category} @CATCH2_LIBRARIES@)
  add_dependencies(test_conformance test_${category})
endforeach()
""",
    "range.cpp": """#include <@CATCH2_HEADER@>
#include <sycl/sycl.hpp>
TEST_CASE("range, of [8]") {}
TEST_CASE("range: a name, so long that Catch2's console reporter wraps it over two lines of "
          "the heading") {
  SECTION("bounds") { CHECK((!FULL || sycl::range_of(8).last == 8)); }
}
""",
    # The real suite leaves signals alone, so a crash names no case.
    "event.cpp": """#include <@CATCH2_HEADER@>
#include <csignal>
#include <sycl/sycl.hpp>
TEST_CASE("event waits") {
  signal(SIGSEGV, SIG_DFL);
  if (sycl::range_of(8).last != 8)
    raise(SIGSEGV);
}
""",
}


def precommit_build(world):
    """The build job, which goes on to compile the E2E tests once for each artifact."""
    inputs = {
        "e2e_filter": "Split/|Devices/",
        "e2e_binaries_artifact": "e2e_bin",
        "e2e_binaries_preview_artifact": "e2e_bin_preview",
    }
    return world.once("precommit-build", lambda at: save_log(world.build_job(at, **inputs)))


def run_only_job(world, test, devices, binaries, options):
    def make(directory):
        built = precommit_build(world)

        def unpack(step):
            """Upstream's two jobs have the same workspace path, and these do not."""
            done = step.run()
            for name in ("lit.site.cfg.py", "build.ninja"):
                path = directory / "build-e2e" / name
                text = path.read_text().replace(str(built), str(directory))
                path.write_text(text.replace("build build.ninja", "build unused"))
            return done

        inputs = {
            "testing_mode": "run-only",
            "target_devices": devices,
            "binaries_artifact": binaries,
            "extra_lit_opts": options,
            "env": json.dumps({"LIT_FILTER": test}),
        }
        settings = {
            "toolchain": built / "toolchain",
            "artifacts": {binaries: built / f"{binaries}.zip"},
            "stand_ins": {"Unpack the tests": unpack} | lit_with(world.hardware()),
        }
        save_log(world.test_job(directory, "E2E", inputs, **settings))

    return world.once("run-only-" + digest(test, devices, binaries, options), make) / "job.log"


def publish_toolchain(user, log):
    user.github.add_job(BUILD_JOB, log, "success")
    user.github.add_artifact(ARTIFACT, (user.world.build() / "artifact.zip").read_bytes())


def publish_precommit(user, test, devices="opencl:cpu", binaries="e2e_bin", options="", kept=True):
    """Publishes a pre-commit run whose run-only job ran the test, and returns that job's URL."""
    build = precommit_build(user.world)
    publish_toolchain(user, build / "job.log")
    user.github.add_artifact(binaries, (build / f"{binaries}.zip").read_bytes(), not kept)
    return user.github.add_job("E2E", run_only_job(user.world, test, devices, binaries, options))


def cts_repository(world):
    """CI tests the tag `tested`. The branch has moved on since, to a suite that always passes."""

    def make(clone):
        clone.mkdir()
        git(clone, "init", "--quiet", "--initial-branch=main")
        for tag, wanted in (("tested", "== 8"), ("later", "!= 99")):
            for name, text in CTS_FILES.items():
                text = text.replace("@CATCH2_HEADER@", CATCH2_HEADER)
                text = text.replace("@CATCH2_LIBRARIES@", CATCH2_LIBRARIES)
                (clone / name).write_text(text.replace("== 8", wanted))
            git(clone, "add", "--all")
            git(clone, "commit", "--quiet", "--message", tag)
            git(clone, "tag", tag)
        git(clone, "branch", "sycl")
        git(clone, "config", "uploadpack.allowFilter", "true")
        git(clone, "config", "uploadpack.allowAnySHA1InWant", "true")

    return world.once("cts", make)


def cts_jobs(world):
    """The directory of the nightly's two SYCL-CTS jobs, with build.log and run.log."""

    def make(directory):
        suite = directory / "suite"
        git(world.root, "clone", "--quiet", cts_repository(world), suite)
        git(suite, "reset", "--quiet", "--hard", "tested")
        both = {"tests_selector": "cts", "binaries_artifact": "sycl_cts_bin"}

        full = "-DSYCL_CTS_ENABLE_FULL_CONFORMANCE=ON"
        inputs = both | {"testing_mode": "build-only", "extra_cmake_args": full}
        clones = {CTS: suite}
        build = world.test_job(directory / "build", CTS_BUILD_JOB, inputs, repositories=clones)
        assert build.run().passed, build.log()
        (directory / "build.log").write_text(build.log())

        inputs = both | {"testing_mode": "run-only", "target_devices": "opencl:cpu"}
        run = world.test_job(directory / "run", CTS_RUN_JOB, inputs, artifacts=build.artifacts)
        assert not run.run().passed, run.log()
        (directory / "run.log").write_text(run.log())

    return world.once("cts-jobs", make)


def serve_cts(github, clone):
    """Lets the loopback GitHub answer for the suite's repository too."""
    suite = GitHub(clone)
    suite.stop()

    def answer(request):
        request.path = request.path.replace(CTS, "intel/llvm").replace("/main...", "/sycl...")
        suite.answer(request)

    github.faults.append((CTS, answer))


def publish_cts(user, kept=True):
    jobs = cts_jobs(user.world)
    serve_cts(user.github, cts_repository(user.world))
    publish_toolchain(user, user.world.build() / "job.log")
    user.github.add_job(CTS_BUILD_JOB, jobs / "build.log", "success")
    user.github.add_artifact(
        "sycl_cts_bin", (jobs / "build/sycl_cts_bin.zip").read_bytes(), not kept
    )
    return user.github.add_job(CTS_RUN_JOB, jobs / "run.log")


def unified_runtime_job(world, adapter, fault):
    """The log of a `Build & CTS` job, which names its device only in its last step."""

    def make(directory):
        settings = {
            "inputs": {"adapter_name": adapter, "queue_fault": fault},
            "machine": IMAGE | world.opencl("pocl"),
        }
        job = save_log(Job(directory, world.clone, "broken", "ur-build-hw.yml", **settings))
        assert not job.passed, job.log()

    return world.once("ur-" + digest(adapter, fault), make) / "job.log"
