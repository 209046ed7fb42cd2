"""A real DPC++ on Intel's real Level Zero driver, which simulates the GPU."""

import shutil
import subprocess

import pytest

from harness import dpcpp, gpu
from harness.projects import SCRIPT
from harness.user import PROGRAM
from harness.world import E2E_JOB, IRIS

DRIVERS = "ZE_ENABLE_ALT_DRIVERS"
REAL_VERSION, STANDIN_VERSION = "1.3.24595", "1.3.28717"
FIX = """--- a/sycl/test-e2e/Real/Gpu/leak.cpp
+++ b/sycl/test-e2e/Real/Gpu/leak.cpp
@@ -9,3 +9,4 @@
     int *Result = sycl::malloc_shared<int>(1, Queue);
     Queue.single_task([=] { *Result = 42; }).wait_and_throw();
+    sycl::free(Result, Queue);
 }
"""


@pytest.fixture
def user(user_of_dpcpp):
    return user_of_dpcpp


@pytest.fixture
def job(user, world):
    return user.github.add_job(E2E_JOB, gpu.failed_log(world))


@pytest.fixture
def two_drivers(world):
    """The stand-in comes first, and cannot run a program."""
    real, standin = gpu.installed(), world.level_zero(IRIS)
    return real | {DRIVERS: f"{standin[DRIVERS]},{real[DRIVERS]}"}


def simulated(architecture="tgllp"):
    return "--toolchain", dpcpp.toolchain(), "--driver", gpu.driver(), "--simulate", architecture


@pytest.mark.sycl
def test_what_a_simulated_gpu_shows_and_what_it_does_not(user, job):
    result = user.json("run", job, *simulated(), status=1)
    device = result["device"]
    assert (device["backend"], device["type"], device["simulated"]) == ("level_zero", "gpu", True)
    tests = {test["test"].split("/")[-1]: test for test in result["tests"]}
    for name, words in ("jit", "missing_scale"), ("launch", "work-group"), ("leak", "Mem"):
        test = tests[f"{name}.cpp"]
        assert (test["verdict"], test["match"]) == ("reproduced", "signature")
        assert words in test["observed"]["signature"]
    wrong = tests["result.cpp"]
    assert wrong["observed"]["signature"] == wrong["expected"]["signature"]
    assert wrong["verdict"] == "inconclusive" and "gave it work" in wrong["reason"]
    query = tests["query.cpp"]
    assert (query["verdict"], query["match"]) == ("reproduced", "signature")
    assert not list(user.home.rglob("*.aub"))


@pytest.mark.sycl
def test_a_mended_leak_is_reported_gone(user, job, two_drivers):
    patch = user.write("fix.patch", FIX)
    options = "--toolchain", dpcpp.toolchain(), "--test", "leak.cpp", "--patch", patch
    mended = user.json("run", job, *options, "--simulate", "dg2", env=two_drivers, status=4)
    assert "CI's leak no longer shows. The test passed" in mended["reason"]
    assert mended["device"]["driver"] == REAL_VERSION


@pytest.mark.sycl
def test_a_simulation_that_throws_for_every_program_gives_no_verdict(user, job):
    # With this driver, every program throws under the second adapter.
    options = "--test", "launch.cpp", "--device", "level_zero_v2:gpu"
    broken = user.json("run", job, *simulated(), *options, status=4)
    assert "even an empty kernel fails" in broken["reason"]


@pytest.mark.sycl
def test_a_leak_check_on_a_cpu_says_what_it_cannot_see(user, job):
    options = "--toolchain", dpcpp.toolchain(), "--test", "result.cpp", "--check", "leaks"
    result = user.json("run", job, *options, status=4)
    assert result["device"]["type"] == "cpu" and "USM memory" in result["reason"]


@pytest.mark.sycl
def test_devices_asks_the_driver_and_the_toolchain(user):
    listing = user.json("devices", "--driver", gpu.driver())
    assert {"tgllp", "acm_g10", "pvc"} <= set(listing["simulates"])
    # This driver lists an adl_p, but lets it run no work-group.
    assert not {"adl_p", "bmg_g21"} & set(listing["simulates"])

    options = "--toolchain", dpcpp.toolchain(), "--driver", gpu.driver()
    by_sycl = user.json("devices", *options, env=gpu.SIMULATION)
    assert [(device["selector"], device["simulated"]) for device in by_sycl["devices"]] == [
        ("level_zero:gpu", True),
        ("opencl:gpu", True),
    ]


@pytest.mark.sycl
def test_a_program_without_sycl_is_pinned_to_one_of_two_drivers(user, project, two_drivers):
    failing = "echo Error: wrong driver; exit 1"
    script = f"{PROGRAM} probe level_zero | grep {STANDIN_VERSION} || exit 0; {failing}"
    arguments = project({"CMakeLists.txt": SCRIPT, "t.sh": failing}, {"t.sh": script})
    machine = two_drivers | gpu.SIMULATION
    listed = user.json("devices", env=machine)["devices"][:2]
    assert [device["driver"] for device in listed] == [STANDIN_VERSION, REAL_VERSION]
    for device, fails in zip(listed, (True, False)):
        options = "--rev", "changed", "--device", device["selector"]
        result = user.json(*arguments, *options, env=machine, status=4)
        assert result["device"]["driver"] == device["driver"]
        assert ("wrong driver" in result["tests"][0]["output"]) == fails


@pytest.mark.sycl
def test_a_bundle_is_moved_and_run(user, job, world, tmp_path):
    user.run("recipe", job, "--test", "jit.cpp", "-o", "recipe.yaml")
    bundle = user.json("bundle", "recipe.yaml", *simulated(), "-o", "bundle")
    assert {"src/jit.cpp", "src/Inputs/common.hpp", "spirv/sycl_spir64.spv"} < set(bundle["files"])
    readme = (user.home / "bundle/README.md").read_text()
    assert all(fact in readme for fact in ("missing_scale", REAL_VERSION, "2025.3.2", "simulated"))

    shutil.move(user.home / "bundle", tmp_path / "moved")
    shutil.rmtree(user.cache)
    done = subprocess.run(
        [tmp_path / "moved/run.sh", dpcpp.toolchain()],
        env={"PATH": "/usr/bin:/bin"} | gpu.installed() | world.opencl(),
        text=True,
        capture_output=True,
    )
    assert done.returncode == 1 and "missing_scale" in done.stdout, done


@pytest.mark.full
def test_a_real_failure_is_reduced(user, job):
    user.run("recipe", job, "--test", "launch.cpp", "-o", "recipe.yaml")
    options = "--reduce", "--budget", "4m"
    bundle = user.json("bundle", "recipe.yaml", *simulated(), *options, "-o", "bundle")
    assert bundle["reduced_bytes"] < bundle["original_bytes"]
    assert "work-group" in bundle["signature"]
    assert "parallel_for" in (user.home / "bundle/src/launch.cpp").read_text()
