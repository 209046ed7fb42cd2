# Run this with `cirepro replay FILE`. cirepro-recipe(5) describes the format.
version: 1
profile: intel-llvm
origin: "https://example.invalid/intel/llvm/actions/runs/13800000001/job/38600000002"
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

# CI's own test binaries. They are used only with CI's own build.
binaries:
  name: e2e_bin
  run: 13800000001
  built_from: b2ee255c02d2d733

# How CI built the tests, apart from running them.
test_build:
  lit:
    test-mode: build-only
    sycl_build_targets: "spir;nvidia;amd"

# For --container.
image: "ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest"

# The closest local device is used.
device:
  backend: opencl
  type: cpu
  name: "pthread-haswell-AMD EPYC"
  platform: "Portable Computing Language"
  driver: "3.1+debian"

# lit's parameters.
lit:
  test-mode: run-only

# What to expect. Only `test` is needed; the signature makes the verdict certain.
failures:
  - test: "SYCL :: Split/device_flag.cpp"
    suite: e2e
    kind: assertion
    signature: "assertion: HAS_DEVICE"
    basis: source
    status: SIGABRT
    command: device_flag.cpp.tmp.out
    run_line: 3
    place: "device_flag.cpp:8"
    message: "device_flag.cpp.tmp.out: device_flag.cpp:8: int main(): Assertion `HAS_DEVICE' failed."
    line: 186
