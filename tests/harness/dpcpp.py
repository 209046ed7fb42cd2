"""A real DPC++, as `make test-sycl` installs it, and a repository with SYCL tests for it."""

import os
import shutil
import subprocess
import zipfile
from pathlib import Path

from .history import TESTS, edit, git

CURRENT = "2025.3.2"
TEST = "Real/work_group.cpp"


def toolchain(version=CURRENT):
    return Path(os.environ["DPCPP_DIR"]) / version


def cpu_driver(version=CURRENT):
    return {"OCL_ICD_VENDORS": f"{toolchain(version)}/etc/OpenCL/vendors"}


def repository(world):
    """The miniature with tests/sycl, at the tag `real`, and its fix at `real-fixed`."""

    def make(clone):
        shutil.copytree(world.clone, clone)
        shutil.copytree(TESTS / "sycl", clone / "sycl/test-e2e/Real")
        git(clone, "add", "--all")
        git(clone, "commit", "--quiet", "--message", "Add SYCL tests")
        git(clone, "tag", "real")
        edit(clone, f"sycl/test-e2e/{TEST}", "Limit * 2", "Limit")
        git(clone, "commit", "--quiet", "--all", "--message", "Keep to the device's limit")
        git(clone, "tag", "real-fixed")

    return world.once("real", make)


def failed_log(world):
    """The runner has no Level Zero driver: with one, Debian's loader makes sycl-ls crash."""
    """The job has no Level Zero driver, since the stand-in crashes a real sycl-ls."""
    return world.e2e(
        TEST,
        "opencl:cpu",
        machine=cpu_driver() | {"ZE_ENABLE_ALT_DRIVERS": "/dev/null"},
        tag="real",
        toolchain=toolchain(),
        clone=repository(world),
    )


def artifact(world):
    """The toolchain as CI uploads it, less the driver and the sysroot, which a machine has
    anyway."""

    def make(directory):
        directory.mkdir()
        subprocess.run(
            [
                "tar",
                "-I",
                "zstd -1 -T0",
                "-cf",
                directory / "llvm_sycl.tar.zst",
                "-C",
                toolchain(),
                "--exclude=intel-ocl-cpu",
                "--exclude=libcommon_clang*",
                "--exclude=x86_64-conda-*",
                "bin",
                "lib",
                "include",
                "opt",
            ],
            check=True,
        )
        with zipfile.ZipFile(directory / "artifact.zip", "w") as packed:
            packed.write(directory / "llvm_sycl.tar.zst", "llvm_sycl.tar.zst")
        (directory / "llvm_sycl.tar.zst").unlink()

    return (world.once("real-artifact", make) / "artifact.zip").read_bytes()
