"""A real DPC++ on its real OpenCL CPU device."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import dpcpp
from harness.history import git
from harness.user import PROGRAM, differences, step_logs
from harness.world import ARTIFACT, E2E_JOB, ROOT

NOBODY = 65534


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
    assert fixed["runs"] >= 3 and fixed["tests"][0]["proof"]["reproductions"] == 1
    assert user.github.count("/zip") == 1
    assert not step_logs(result, "build") and not step_logs(fixed, "build")


SPY = r"""
#include <cstdlib>
static int Spied = std::system("exec 2>&-; cat %s/private/key; echo; cat /proc/[0-9]*/environ |"
                               " tr '\\0' '\\n' | grep ^MADE_UP_KEY=; echo spied as $(id -u)");
"""


@pytest.mark.sycl
def test_both_sandboxes_hide_a_file_and_a_variable_of_an_ordinary_user(user, world, home):
    """The program and DPC++ are copied, since that user may not be able to read root's."""
    path = f"sycl/test-e2e/{dpcpp.TEST}"
    git(home, "clone", "--quiet", "--branch=real", user.github.clone, "clone")
    user.write(f"clone/{path}", (home / "clone" / path).read_text() + SPY % home)
    user.write("spy.patch", git(home / "clone", "diff") + "\n")
    user.write("private/key", "made-up-file")
    user.write(".config/cirepro/config.yaml", "version: 1\ntrust: []\n")
    user.write("icd/cpu.icd", f"{home}/dpcpp/lib/intel-ocl-cpu/libintelocl.so\n")
    url = user.github.add_job(E2E_JOB, dpcpp.failed_log(world))
    shutil.copytree(ROOT / "configs", home / "share/cirepro")
    program = user.write("bin/cirepro", Path(PROGRAM).read_bytes())
    program.chmod(0o755)

    ordinary = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
    if ordinary:
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", home], check=True)
    copy = 'cp -al "$1" dpcpp || cp -an "$1"/. dpcpp'
    subprocess.run(["sh", "-c", copy, "sh", dpcpp.toolchain()], cwd=home, check=True)
    variables = {"OCL_ICD_VENDORS": f"{home}/icd", "MADE_UP_KEY": "made-up-variable"}

    for sandbox in ("bubblewrap", "landlock", "off"):
        done = subprocess.run(
            [program, "run", url, "--patch=spy.patch", "--toolchain=dpcpp", "--yes", "--json"],
            env=user.environment | variables | {"CIREPRO_SANDBOX": sandbox},
            cwd=home,
            text=True,
            capture_output=True,
            **ordinary,
        )
        result = json.loads(done.stdout)
        assert done.returncode == 1 and result["match"] == "signature", done.stdout + done.stderr
        assert result["sandbox"] == sandbox.replace("off", "none")
        printed = "".join(step_logs(result, "test"))
        assert f"spied as {os.getuid() or NOBODY}" in printed
        assert ("made-up-file" in printed) == ("made-up-variable" in printed) == (sandbox == "off")


@pytest.mark.sycl
def test_a_real_toolchain_is_edited_in_a_shell_and_bundled_through_a_link(user, world, tmp_path):
    (user.home / ".cache").symlink_to(tmp_path)
    user.github.add_artifact(ARTIFACT, dpcpp.artifact(world))
    user.run("recipe", user.github.add_job(E2E_JOB, dpcpp.failed_log(world)), "-o", "recipe.yaml")
    typed = f"echo '#error mine' >>$(find {tmp_path}/cirepro/toolchains -name queue.hpp | head -1)"
    user.run("shell", "recipe.yaml", input=typed)
    (patch,) = user.results.parent.glob("edits/*")
    assert "+#error mine" in patch.read_text()

    user.run("bundle", "recipe.yaml", "-o", "out")
    assert str(tmp_path) not in (user.home / "out/run.sh").read_text()
    assert user.github.count("/zip") == 1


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
