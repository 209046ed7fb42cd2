"""A real DPC++ on its real OpenCL CPU device."""

import pytest

from harness import dpcpp
from harness.user import differences, step_logs
from harness.world import ARTIFACT, E2E_JOB


@pytest.fixture
def user(user_of_dpcpp):
    return user_of_dpcpp


@pytest.mark.sycl
def test_a_real_exception_from_cis_artifact_and_its_fix(user, world):
    user.github.add_artifact(ARTIFACT, dpcpp.artifact(world))
    url = user.github.add_job(E2E_JOB, dpcpp.failed_log(world))
    result = user.json("run", url, status=1)
    assert result["match"] == "signature" and result["tests"][0]["observed"]["kind"] == "exception"
    assert (
        "sycl::_V1::exception" in result["tests"][0]["output"]
        and f"{user.cache}/toolchains" in result["tests"][0]["output"]
    )
    assert not {"device", "driver", "toolchain"} & set(differences(result))

    fixed = user.json("run", url, "--rev", "real-fixed", "--repeat", "3", status=0)
    assert fixed["runs"] == 3 and user.github.count("/zip") == 1
    assert not step_logs(result, "build") and not step_logs(fixed, "build")


@pytest.mark.full
def test_bisect_across_real_releases(user):
    releases = [
        str(dpcpp.toolchain(version))
        for version in ("2024.2.1", "2025.1.0", "2025.2.0", "2025.3.2")
    ]
    recipe = user.write(
        "recipe.yaml",
        "version: 1\nprofile: intel-llvm\nsource: {commit: real}\n"
        "failures: [{test: 'SYCL :: Real/runtime_error.cpp', kind: compile}]\n",
    )
    found = user.json(
        "bisect", recipe, "--toolchains", ",".join(releases), "--repeat", "3", "--confidence", "0.8"
    )
    assert found["first_bad"] == releases[1] and "runtime_error" in found["held"]["signature"]
