"""Intel's real GPU driver, as `make test-sycl` unpacks it, and a CI job on the GPU that it
simulates."""

import os
import unittest
from pathlib import Path

from . import dpcpp

# Modes 2 and 4 open sockets, and must never reach the real driver.
SIMULATION = {
    "NEOReadDebugKeys": "1",
    "SetCommandStreamReceiver": "1",
    "AUBDumpCaptureFileName": "/dev/null",
    "ProductFamilyOverride": "tgllp",
}


def driver():
    directory = Path(os.environ["DPCPP_DIR"]) / "gpu-driver"
    if not (directory / "usr").exists():
        raise unittest.SkipTest("this system has no package of the GPU driver that the tests know")
    return directory


def installed():
    """The variables under which that driver is the machine's own."""
    libraries = driver() / "usr/lib/x86_64-linux-gnu"
    return {
        "LD_LIBRARY_PATH": str(libraries),
        "ZE_ENABLE_ALT_DRIVERS": f"{libraries}/libze_intel_gpu.so.1",
    }


def failed_log(world):
    """The log of one job in which every test of tests/sycl/Gpu failed."""
    return world.e2e(
        "Real/Gpu/[a-z]+.cpp",
        machine=installed() | SIMULATION | world.opencl(),
        tag="real",
        toolchain=dpcpp.toolchain(),
        clone=dpcpp.repository(world),
    )
