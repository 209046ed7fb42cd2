# Run this with `cirepro replay FILE`. cirepro-recipe(5) describes the format.
version: 1
profile: intel-llvm
origin: "https://example.invalid/intel/llvm/actions/runs/13800000001/job/38600000004"
date: "2025-03-10"
os: linux
source:
  repository: intel/llvm
  commit: broken

# How CI built it.
configure:
  tool: configure.py
  args:
    - "--build-type=Release"
    - "--ci-defaults"
    - "--use-zstd"
    - "--shared-libs"
    - "--no-assertions"
    - "--hip"
    - "--cuda"
    - "-DLLVM_INSTALL_UTILS=ON"

# A pass of a source build is inconclusive until CI's options are given above.
options_unknown: true
compiler:
  cc: clang
  cxx: clang++
  id: Clang
  version: "14.0.6"

# CI's own build. It is not used once the commit, options or compiler are edited.
artifact:
  name: sycl_linux_sprod_shared
  run: 13800000001
  built_from: e7735f11dd1fa9c6

# For --container.
image: "ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest"

# The closest local device is used.
device:
  backend: level_zero
  type: gpu
  name: "Intel(R) Iris(R) Xe Graphics"
  platform: "Intel(R) Level-Zero"
  driver: "1.3.28717"
  architecture: intel_gpu_tgllp

# A pass is inconclusive until each of these is settled and removed.
doubts:
  - "CI ran a script before the tests"

# It was run with these options, and is again unless you give others.
overrides:
  - "--source"
  - "--patch"
  - "--repeat=2"
overrides_key: "66bbb7daf0c57d6c"

# What to expect. Only `test` is needed; the signature makes the verdict certain.
failures:
  - test: "SYCL :: Queue/fill_order.cpp"
    suite: e2e
    kind: assertion
    signature: "assertion: Seen[I] == I"
    basis: source
    status: SIGABRT
    command: fill_order.cpp.tmp.out
    run_line: 2
    passed_commands:
      - "compile fill_order.cpp fill_order.cpp.tmp.out"
    place: "fill_order.cpp:12"
    message: "fill_order.cpp.tmp.out: fill_order.cpp:12: int main(): Assertion `Seen[I] == I' failed."
    line: 180
