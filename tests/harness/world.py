"""The miniature's repository, toolchains and CI logs. Each is made once, when first asked for."""

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

from . import history
from .workflow import Job

ROOT = history.TESTS.parent
ARTIFACT = "sycl_linux_sprod_shared"
BUILD_JOB = "Linux (Self build + shared libraries + no-assertions) / Build + LIT"
E2E_JOB = "e2e-lin / Intel GEN12 Graphics with Level Zero"
IRIS, UHD = "9A49", "4680"
POST_COMMIT = "--shared-libs --no-assertions --hip --cuda"
STATIC_LOADER = f"{POST_COMMIT} -DUR_STATIC_LOADER=ON"
ICD_LIBRARIES = {
    "pocl": "libpocl.so.2",
    "oclgrind": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "llvmpipe": "libRusticlOpenCL.so.1",
}
# What the image of every job has, besides drivers.
IMAGE = {"PATH": f"/usr/bin:/bin:{history.LLVM}/bin"}


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def save_log(job):
    """Runs the job, and leaves job.log in its workspace."""
    (job.workspace / "job.log").write_text(job.run().log())
    return job


def lit_with(hardware, tries=1):
    """A stand-in for the step that runs lit, until that fails. The miniature's lit passes on no
    variable of its own accord, so the drivers are written into its configuration."""

    def run(step):
        site = step.directory / "build-e2e/lit.site.cfg.py"
        site.write_text(f"config.environment.update({hardware})\n{site.read_text()}")
        for _ in range(tries):
            if (done := step.run()).returncode:
                break
        return done

    return {"Run lit": run}


class World:
    def __init__(self):
        folders = [history.TESTS / name for name in ("miniature", "harness", "standin", "sycl")]
        files = sorted(
            file
            for folder in folders
            for file in folder.rglob("*")
            if file.is_file() and file.suffix != ".pyc"
        )
        worlds = Path(os.environ.get("WORLD_DIR", ROOT / "build/world"))
        self.root = worlds / digest(*(file.read_bytes() for file in files))
        self.root.mkdir(parents=True, exist_ok=True)
        self.clone = self.once("llvm", history.create)

    def once(self, name, make):
        """A directory that make() fills, once among all processes."""
        directory = self.root / name
        with open(self.root / f"{name}.lock", "a+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            lock.seek(0)
            if not lock.read():
                shutil.rmtree(directory, ignore_errors=True)
                make(directory)
                lock.write("made")
        return directory

    def sha(self, tag):
        return history.git(self.clone, "rev-parse", tag)

    def opencl(self, *drivers):
        """The variables under which only these OpenCL drivers are installed."""
        if "oclgrind" in drivers and not Path(ICD_LIBRARIES["oclgrind"]).exists():
            raise unittest.SkipTest("this system has no package of Oclgrind")

        def make(directory):
            directory.mkdir()
            for driver in drivers:
                (directory / f"{driver}.icd").write_text(ICD_LIBRARIES[driver] + "\n")

        return {
            "OCL_ICD_VENDORS": str(self.once("-".join(("icd",) + drivers), make)),
            "RUSTICL_ENABLE": "llvmpipe",
        }

    def level_zero(self, *ids):
        def make(directory):
            directory.mkdir()
            source = history.TESTS / "standin/level_zero.c"
            headers = "".join(
                path.read_text() for path in Path("/usr/include/level_zero").glob("ze*_ddi.h")
            )
            tables = r"\bze[st]?Get\w+ProcAddrTable\b"
            absent = set(re.findall(tables, headers)) - set(re.findall(tables, source.read_text()))
            subprocess.run(
                [
                    "gcc",
                    "-shared",
                    "-fPIC",
                    source,
                    "-o",
                    "libze_intel_gpu.so.1",
                    *(f"-Wl,--defsym={name}=empty_table" for name in absent),
                ],
                cwd=directory,
                check=True,
            )

        return {
            "ZE_ENABLE_ALT_DRIVERS": f"{self.once('standin', make)}/libze_intel_gpu.so.1",
            "ZE_STANDIN_DEVICES": " ".join(ids),
        }

    def hardware(self, machine=()):
        """The drivers of a test job's runner."""
        return self.opencl("pocl") | self.level_zero(IRIS) | dict(machine)

    def build_job(self, workspace, tag="broken", **inputs):
        defaults = {"cc": "clang", "cxx": "clang++", "build_configure_extra_args": POST_COMMIT}
        return Job(
            workspace,
            self.clone,
            tag,
            "sycl-linux-build.yml",
            caller=BUILD_JOB.partition(" / ")[0],
            inputs=defaults | {"toolchain_artifact": ARTIFACT} | inputs,
        )

    def test_job(
        self, workspace, name, inputs, tag="broken", clone=None, toolchain=None, **options
    ):
        """A job of sycl-linux-run-tests.yml. It links to the toolchain, which may be too large to
        unpack. The options are those of Job."""
        caller, _, name = name.rpartition(" / ")
        kit = shlex.quote(str(toolchain or self.build(tag) / "toolchain"))
        link = {"Download the toolchain": "", "Unpack the toolchain": f"ln -s {kit} toolchain"}
        return Job(
            workspace,
            clone or self.clone,
            tag,
            "sycl-linux-run-tests.yml",
            caller=caller,
            inputs={"name": name, "toolchain_artifact": ARTIFACT} | inputs,
            machine=IMAGE | self.hardware(options.pop("machine", ())),
            stand_ins=link | options.pop("stand_ins", {}),
            **options,
        )

    def build(self, tag="broken", options=POST_COMMIT, check=None, compiler=("clang", "clang++")):
        """The directory of a build job: job.log and, if it built, toolchain/ and artifact.zip."""

        def make(directory):
            inputs = {"cc": compiler[0], "cxx": compiler[1], "build_configure_extra_args": options}
            checks = json.dumps([check] if check else [])
            job = save_log(self.build_job(directory, tag, checks=checks, **inputs))
            if ARTIFACT in job.artifacts:
                job.artifacts[ARTIFACT].rename(directory / "artifact.zip")

        return self.once("build-" + digest(tag, options, check, compiler), make)

    def e2e(
        self,
        test,
        device="level_zero:gpu",
        params=(),
        machine=(),
        tag="broken",
        tries=1,
        toolchain=None,
        clone=None,
    ):
        """The log of a test job. It runs lit until that fails, and shows the last run."""

        def make(directory):
            inputs = {
                "target_devices": device,
                "extra_lit_opts": shlex.join(params),
                "env": json.dumps({"LIT_FILTER": test}),
            }
            if toolchain and not (toolchain / "bin/clang++").exists():
                inputs["sycl_compiler"] = "$PWD/toolchain/bin/icpx"
            options = {"machine": machine, "stand_ins": lit_with(self.hardware(machine), tries)}
            save_log(self.test_job(directory, E2E_JOB, inputs, tag, clone, toolchain, **options))

        name = "e2e-" + digest(test, device, params, machine, tag, toolchain, clone)
        return self.once(name, make) / "job.log"

    def plain(self, options, test_script, machine=()):
        """The log of a job that builds and tests the plain CMake project."""

        def make(directory):
            settings = {
                "inputs": {"cmake_options": options, "test_script": test_script},
                "machine": IMAGE | self.opencl("pocl") | dict(machine),
            }
            save_log(Job(directory, self.clone, "broken", "ur-checks.yml", **settings))

        return self.once("plain-" + digest(options, test_script, machine), make) / "job.log"
