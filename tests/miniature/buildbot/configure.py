"""Configures the miniature, under the option names of intel/llvm's script."""

import argparse
import os
import shlex
import subprocess
import sys


def switch(on):
    return "ON" if on else "OFF"


parser = argparse.ArgumentParser()
parser.add_argument("-w", "--builder-dir")
parser.add_argument("-s", "--src-dir", required=True)
parser.add_argument("-o", "--obj-dir", required=True)
parser.add_argument("-t", "--build-type", default="Release")
parser.add_argument("--cmake-gen", default="Ninja")
parser.add_argument("--cmake-opt", action="append", default=[])
for flag in (
    "--cuda",
    "--hip",
    "--native_cpu",
    "--no-assertions",
    "--shared-libs",
    "--werror",
    "--ci-defaults",
    "--use-zstd",
    "--disable-jit",
):
    parser.add_argument(flag, action="store_true")
args, passed_on = parser.parse_known_args()
print(f"args:{args}")

command = [
    "cmake",
    "-G",
    args.cmake_gen,
    f"-DCMAKE_BUILD_TYPE={args.build_type}",
    f"-DLLVM_ENABLE_ASSERTIONS={switch(not args.no_assertions)}",
    f"-DBUILD_SHARED_LIBS={switch(args.shared_libs)}",
    f"-DSYCL_ENABLE_WERROR={switch(args.werror or args.ci_defaults)}",
    *args.cmake_opt,
    os.path.join(args.src_dir, "llvm"),
    *passed_on,
]
print(f"[Cmake Command]: {shlex.join(command)}", flush=True)
os.makedirs(args.obj_dir, exist_ok=True)
sys.exit(subprocess.call(command, cwd=args.obj_dir))
