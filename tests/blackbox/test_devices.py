"""Detection and pinning, through the real loaders."""

from pathlib import Path

import pytest

from harness.projects import SCRIPT
from harness.user import differences
from harness.world import IRIS, UHD


def test_both_loaders_are_asked(user, world):
    hardware = world.opencl("pocl", "oclgrind", "llvmpipe") | world.level_zero(IRIS, UHD)
    devices = user.json("devices", env=hardware)["devices"]
    assert [device["selector"] for device in devices[:2]] == [
        "level_zero:arch-tgllp",
        "level_zero:arch-adl_s",
    ]
    assert devices[0]["driver"] == "1.3.28717" and devices[0]["type"] == "gpu"
    assert len({device["selector"] for device in devices if device["backend"] == "opencl"}) == 3
    assert "Iris(R) Xe" in user.run("devices", env=hardware).out


def test_a_driver_that_is_registered_twice_is_listed_once(user):
    user.write("icd/a.icd", "libpocl.so.2\n")
    user.write("icd/b.icd", f"{next(Path('/usr/lib').glob('*/libpocl.so.2'))}\n")
    assert len(user.json("devices", env={"OCL_ICD_VENDORS": "icd"})["devices"]) == 1


def test_no_device_is_no_error(user, world):
    assert user.json("devices", env=world.opencl())["devices"] == []


@pytest.mark.parametrize("fault, word", [("crash", "crashed"), ("hang", "hung")])
def test_a_broken_driver_spares_the_others_and_gives_no_verdict(user, world, fault, word):
    broken = world.level_zero(IRIS) | {"ZE_STANDIN_FAULT": fault, "CIREPRO_PROBE_TIMEOUT": "3"}
    listing = user.json("devices", env=broken)
    assert [device["backend"] for device in listing["devices"]] == ["opencl"]
    assert word in listing["problems"][0]
    recipe = user.recipe("range.cpp")
    assert word in user.json("replay", recipe, env=broken, status=4)["reason"]
    assert not user.processes()
    user.run("replay", recipe, status=1)


def test_of_two_gpus_the_closest_is_pinned(user, world):
    laptop = world.level_zero(UHD, IRIS)
    recipe = user.recipe("iris_only")
    result = user.json("replay", recipe, env=laptop, status=1)
    assert result["device"]["architecture"] == "intel_gpu_tgllp" and "device" not in differences(
        result
    )
    result = user.json("replay", recipe, "--device", "level_zero:0", env=laptop, status=0)
    assert "UHD" in differences(result)["device"]["local"]


def test_a_selector_that_matches_nothing_lists_what_there_is(user):
    assert (
        "opencl:cpu"
        in user.json("replay", user.recipe("range.cpp"), "--device", "cuda:gpu", status=4)["reason"]
    )


@pytest.mark.parametrize("rev", ["broken", "form-2024"])
def test_the_adapter_is_cis_in_either_era(user, world, rev):
    result = user.json(
        "replay",
        user.recipe("range.cpp", device="level_zero_v2:gpu"),
        "--rev",
        rev,
        "--yes",
        env=world.level_zero(IRIS),
        status=1,
    )
    assert result["device"]["adapter"] == "v2"
    assert ("UR_LOADER_USE_LEVEL_ZERO_V2=1" in result["tests"][0]["output"]) == (rev == "broken")


def test_like_gpus_all_stay_visible(user, world, project):
    files = {"CMakeLists.txt": SCRIPT, "t.sh": 'test -n "$ZE_AFFINITY_MASK"'}
    command = *project(files), "--device", "level_zero:gpu"
    user.run(*command, env=world.level_zero("9A49", "9A49"), status=1)
    user.run(*command, env=world.level_zero("9A49", "4680"), status=0)


def test_devices_lists_what_a_toolchain_sees(user, world):
    toolchain = world.build() / "toolchain"
    listing = user.json("devices", "--toolchain", toolchain, env=world.level_zero("9A49"))
    assert [device["selector"] for device in listing["devices"]] == ["level_zero:gpu", "opencl:cpu"]
    # The loader does not know the platform's name, so this came from sycl-ls.
    assert listing["devices"][0]["platform"] == "Intel(R) Level-Zero"


def test_a_driver_reaches_the_tests_and_not_cmake(user, project):
    lists = SCRIPT + 'message(STATUS "CMake has [$ENV{LD_LIBRARY_PATH}]")\n'
    command = project({"CMakeLists.txt": lists, "t.sh": "echo has [$LD_LIBRARY_PATH]; exit 1"})
    user.write("driver/pocl.icd", "libpocl.so.2\n")
    user.write("driver/lib/libunused.so", "")
    result = user.json(*command, "--driver", "driver", status=None)
    assert f"{user.home}/driver/lib" in result["tests"][0]["output"]
    assert "CMake has []" in next(Path(result["directory"]).glob("*-configure.log")).read_text()
