"""The miniature's repository, toolchains and CI logs. Each is made once, when first asked for."""

import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import zipfile
from pathlib import Path

from . import history
from .actions import Job

ROOT = history.TESTS.parent
ARTIFACT = "sycl_linux_sprod_shared"
BUILD_JOB = "Linux (Self build + shared libraries + no-assertions) / Build + LIT"
E2E_JOB = "e2e-lin / Intel GEN12 Graphics with Level Zero"
IRIS, UHD = "9A49", "4680"
POST_COMMIT = "--shared-libs --no-assertions --hip --cuda"
ICD_LIBRARIES = {
    "pocl": "libpocl.so.2",
    "oclgrind": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
    "llvmpipe": "libRusticlOpenCL.so.1",
}

CONFIGURE = r"""
mkdir -p $GITHUB_WORKSPACE/build
cd $GITHUB_WORKSPACE/build
python3 $GITHUB_WORKSPACE/src/buildbot/configure.py -w $GITHUB_WORKSPACE \
  -s $GITHUB_WORKSPACE/src -o $GITHUB_WORKSPACE/build -t Release \
  --ci-defaults --use-zstd $ARGS \
  -DCMAKE_INSTALL_PREFIX=$GITHUB_WORKSPACE/install \
  -DLLVM_INSTALL_UTILS=ON
"""
CONFIGURE_E2E = (
    "cmake -GNinja -B./build-e2e -S./llvm/sycl/test-e2e "
    '-DCMAKE_CXX_COMPILER="$PWD/toolchain/bin/clang++" '
    '-DLLVM_LIT="$PWD/llvm/llvm/utils/lit/lit.py"'
)


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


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

    def build(self, tag="broken", options=POST_COMMIT, check=None, compiler=("clang", "clang++")):
        """The directory of a build job: job.log and, if it built, toolchain/ and artifact.zip."""

        def make(directory):
            job = Job(
                BUILD_JOB,
                directory,
                self.sha(tag),
                "sycl-linux-build.yml",
                {"toolchain_artifact": ARTIFACT},
            )
            job.checkout(self.clone, "src")
            built = job.run(CONFIGURE, CC=compiler[0], CXX=compiler[1], ARGS=options) and job.run(
                "cmake --build $GITHUB_WORKSPACE/build --target sycl-toolchain"
            )
            if built and check:
                job.run(f"cmake --build $GITHUB_WORKSPACE/build --target {check}")
            elif built:
                job.run(
                    "mkdir toolchain\ncp -r build/bin build/lib build/include toolchain\n"
                    "tar -I zstd -cf llvm_sycl.tar.zst -C toolchain ."
                )
                job.action("actions/upload-artifact@v4", name=ARTIFACT, path="llvm_sycl.tar.zst")
                with zipfile.ZipFile(directory / "artifact.zip", "w") as artifact:
                    artifact.write(directory / "llvm_sycl.tar.zst", "llvm_sycl.tar.zst")
            (directory / "job.log").write_text(job.log())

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
            hardware = self.opencl("pocl") | self.level_zero(IRIS) | dict(machine)
            commit = history.git(clone or self.clone, "rev-parse", tag)
            job = Job(
                E2E_JOB,
                directory,
                commit,
                "sycl-linux-run-tests.yml",
                {"toolchain_artifact": ARTIFACT, "target_devices": device},
                hardware,
            )
            job.checkout(clone or self.clone, "llvm")
            job.action("actions/download-artifact@v4", name=ARTIFACT)
            (directory / "toolchain").symlink_to(toolchain or self.build(tag) / "toolchain")
            job.machine["PATH"] += f":{directory}/toolchain/bin:/usr/lib/llvm-19/bin"
            libraries = [f"{directory}/toolchain/lib", hardware.get("LD_LIBRARY_PATH")]
            job.machine["LD_LIBRARY_PATH"] = ":".join(filter(None, libraries))
            job.run("sycl-ls --verbose")
            driver = "clang++" if (directory / "toolchain/bin/clang++").exists() else "icpx"
            job.run(CONFIGURE_E2E.replace("clang++", driver))
            # The miniature's lit passes on no variable of its own accord.
            site = directory / "build-e2e/lit.site.cfg.py"
            site.write_text(f"config.environment.update({hardware})\n{site.read_text()}")
            options = shlex.join(
                [
                    "-v",
                    "--no-progress-bar",
                    "--show-unsupported",
                    "--param",
                    f"sycl_devices={device}",
                    *params,
                ]
            )
            before = list(job.lines)
            for _ in range(tries):
                job.lines = list(before)
                if not job.run(
                    "ninja -C build-e2e check-sycl-e2e", LIT_OPTS=options, LIT_FILTER=test
                ):
                    break
            (directory / "job.log").write_text(job.log())

        name = "e2e-" + digest(test, device, params, machine, tag, toolchain, clone)
        return self.once(name, make) / "job.log"

    def plain(self, options, test_script, machine=()):
        """The log of a job that builds and tests the plain CMake project."""

        def make(directory):
            job = Job(
                "Build & CTS",
                directory,
                self.sha("broken"),
                "ur-build-hw.yml",
                {},
                self.opencl("pocl") | dict(machine),
            )
            job.checkout(self.clone, "src")
            job.machine["PATH"] += ":/usr/lib/llvm-19/bin"
            if job.run(f"cd src\ncmake -S unified-runtime -B ../build {options}") and job.run(
                "cmake --build build -j 2"
            ):
                job.run(test_script)
            (directory / "job.log").write_text(job.log())

        return self.once("plain-" + digest(options, test_script, machine), make) / "job.log"
