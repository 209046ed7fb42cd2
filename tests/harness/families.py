"""Real jobs of the miniature, one of each family that upstream's workflows have."""

import shutil
import zipfile

from .actions import Job
from .github import GitHub
from .history import LIT, git
from .world import ARTIFACT, BUILD_JOB, CONFIGURE_E2E, IRIS, digest

SPLIT_TESTS = "Split/|Devices/"
BINARIES = {
    "e2e_bin": '--param sycl_build_targets="spir;nvidia;amd"',
    "e2e_bin_preview": "--param test-preview-mode=True",
}
CTS = "KhronosGroup/SYCL-CTS"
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
  target_link_libraries(test_${category} Catch2WithMain)
  add_dependencies(test_conformance test_${category})
endforeach()
""",
    "range.cpp": """#include <catch2/catch.hpp>
#include <sycl/sycl.hpp>
TEST_CASE("range, of [8]") {}
TEST_CASE("range: a name, so long that Catch2's console reporter wraps it over two lines of "
          "the heading") {
  SECTION("bounds") { CHECK((!FULL || sycl::range_of(8).last == 8)); }
}
""",
    # The real suite leaves signals alone, so a crash names no case.
    "event.cpp": """#include <catch2/catch.hpp>
#include <csignal>
#include <sycl/sycl.hpp>
TEST_CASE("event waits") {
  signal(SIGSEGV, SIG_DFL);
  if (sycl::range_of(8).last != 8)
    raise(SIGSEGV);
}
""",
}
BUILD_CTS = r"""
cmake -GNinja -B./build-cts -S./khronos_sycl_cts -DCMAKE_CXX_COMPILER="$(which clang++)" \
  -DSYCL_IMPLEMENTATION=DPCPP -DDPCPP_INSTALL_DIR="$(dirname $(which clang++))/.." \
  $CMAKE_EXTRA_ARGS
ninja -C build-cts -k0 test_conformance
"""
RUN_CTS = r"""
mkdir logs
find build-cts/bin/ -type f | sort | while read -r binary; do
  log=logs/$(basename "$binary").log
  (echo "$binary"; date; set +e; timeout 60m "$binary"; echo "exit code: $?"; date) > "$log" 2>&1
done
for log in logs/*; do echo "##[group]$log"; cat "$log"; echo "##[endgroup]"; done
! grep 'exit code: [^0]' -r logs
"""
UR_OPTIONS = "-DCMAKE_BUILD_TYPE=Debug -DUR_BUILD_TESTS=ON"


def start_test_job(world, name, directory, machine=()):
    """A job of sycl-linux-run-tests.yml that has unpacked the toolchain."""
    hardware = world.opencl("pocl") | world.level_zero(IRIS) | dict(machine)
    inputs = {"toolchain_artifact": ARTIFACT}
    job = Job(name, directory, world.sha("broken"), "sycl-linux-run-tests.yml", inputs, hardware)
    job.action("actions/download-artifact@v4", name=ARTIFACT)
    (directory / "toolchain").symlink_to(world.build() / "toolchain")
    job.machine["PATH"] = f"{directory}/toolchain/bin:/usr/bin:/bin"
    job.machine["LD_LIBRARY_PATH"] = f"{directory}/toolchain/lib"
    return job, hardware


def upload(job, name, folder):
    archive = f"{name}.tar.zst"
    job.run(f"tar -I zstd -cf {archive} -C {folder} .")
    job.action("actions/upload-artifact@v4", name=name, path=archive)
    with zipfile.ZipFile(job.workspace / f"{name}.zip", "w") as artifact:
        artifact.write(job.workspace / archive, archive)


def run_lit(job, options, tests):
    """As upstream's action does it: the step that runs lit prints nothing, and does not fail."""
    passed = job.run(
        "ninja -C build-e2e check-sycl-e2e > e2e.log 2>&1",
        LIT_OPTS=f"-v --no-progress-bar --show-unsupported --show-pass {options}",
        LIT_FILTER=tests,
    )
    job.run("cat e2e.log")
    if not passed:
        job.run("sed -n '/^Failed Tests/,/^Testing Time/p' e2e.log\nexit 1")


def precommit_build(world):
    """The build job, which goes on to compile the E2E tests once for each artifact."""

    def make(directory):
        job, _ = start_test_job(world, BUILD_JOB, directory)
        job.lines = []
        job.checkout(world.clone, "llvm")
        for name, options in BINARIES.items():
            job.run(CONFIGURE_E2E)
            run_lit(job, f"--param test-mode=build-only {options}", SPLIT_TESTS)
            upload(job, name, "build-e2e")
            job.run("rm -rf build-e2e")
        earlier_steps = (world.build() / "job.log").read_text().rsplit("\n", 2)[0]
        (directory / "job.log").write_text(f"{earlier_steps}\n{job.log()[1:]}")

    return world.once("precommit-build", make)


def run_only_job(world, test, devices, binaries, options):
    def make(directory):
        job, hardware = start_test_job(world, "E2E", directory)
        job.run("sycl-ls --verbose")
        job.checkout(world.clone, "llvm")
        job.action("actions/download-artifact@v4", name=binaries)
        built = precommit_build(world)
        shutil.copy(built / f"{binaries}.tar.zst", directory / "e2e_binaries.tar.zst")
        job.run("mkdir build-e2e\ntar -I zstd -xf e2e_binaries.tar.zst -C build-e2e")
        # Upstream's two jobs have the same workspace path, and the same drivers in their image.
        for name in ("lit.site.cfg.py", "build.ninja"):
            path = directory / "build-e2e" / name
            text = path.read_text().replace(str(built), str(directory))
            path.write_text(text.replace("build build.ninja", "build unused"))
        site = directory / "build-e2e/lit.site.cfg.py"
        site.write_text(f"config.environment.update({hardware})\n{site.read_text()}")
        mode = f"--param test-mode=run-only --param sycl_devices={devices}"
        run_lit(job, f"{mode} {options}", test)
        (directory / "job.log").write_text(job.log())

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
        job, _ = start_test_job(world, "Build SYCL-CTS for Linux", directory / "build")
        suite = cts_repository(world)
        commit = git(suite, "rev-parse", "tested")
        job.action("actions/checkout@v4", path="khronos_sycl_cts", repository=CTS)
        git(job.workspace, "clone", "--quiet", "--branch=tested", suite, "khronos_sycl_cts")
        job.say(
            f"Syncing repository: {CTS}",
            f"Working directory is '{job.workspace}/khronos_sycl_cts'",
            "[command]/usr/bin/git log -1 --format=%H",
            commit,
        )
        assert job.run(BUILD_CTS, CMAKE_EXTRA_ARGS="-DSYCL_CTS_ENABLE_FULL_CONFORMANCE=ON")
        upload(job, "sycl_cts_bin", "build-cts/bin")
        (directory / "build.log").write_text(job.log())

        job, _ = start_test_job(world, "SYCL-CTS on L0 gen12", directory / "run")
        job.run("sycl-ls --verbose")
        job.action("actions/download-artifact@v4", name="sycl_cts_bin")
        shutil.copytree(directory / "build/build-cts/bin", directory / "run/build-cts/bin")
        assert not job.run(RUN_CTS, ONEAPI_DEVICE_SELECTOR="opencl:cpu")
        (directory / "run.log").write_text(job.log())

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
    user.github.add_job("Build SYCL-CTS for Linux", jobs / "build.log", "success")
    user.github.add_artifact(
        "sycl_cts_bin", (jobs / "build/sycl_cts_bin.zip").read_bytes(), not kept
    )
    return user.github.add_job("SYCL-CTS on L0 gen12", jobs / "run.log")


def unified_runtime_job(world, adapter, fault):
    """The log of a `Build & CTS` job, which names its device only in its last step."""

    def make(directory):
        commit = world.sha("broken")
        job = Job("Build & CTS", directory, commit, "ur-build-hw.yml", {}, world.opencl("pocl"))
        job.checkout(world.clone, "src")
        (directory / "venv").mkdir()
        (directory / "venv/lit").symlink_to(LIT / "lit.py")
        job.machine["PATH"] += f":{directory}/venv:/usr/lib/llvm-19/bin"
        options = f"{UR_OPTIONS} -DUR_BUILD_ADAPTER_{adapter}=ON"
        assert job.run(f"cmake -S src/unified-runtime -B build {options}")
        assert not job.run(
            'src/devops/scripts/ur-test run "$TEST_TYPE" "$BUILD_DIR" "$GITHUB_WORKSPACE"',
            BUILD_DIR="build",
            TEST_TYPE="conformance",
            UR_LOG_OPENCL="level:error;flush:error",
            UR_QUEUE_FAULT=fault,
        )
        job.run("src/devops/scripts/ur-test filter-log conformance_tests.log")
        job.run("src/devops/scripts/get_system_info.sh")
        (directory / "job.log").write_text(job.log())

    return world.once("ur-" + digest(adapter, fault), make) / "job.log"
