version: 1
profile: profile-1
origin: "https://example.invalid/intel/llvm/actions/runs/1/job/2"
date: "2025-03-10"
os: linux
source:
  repository: intel/llvm
  commit: broken
  parents: ["1111111111111111111111111111111111111111", "2222222222222222222222222222222222222222"]
tests: {repository: intel/llvm, commit: after-culprit}
configure: {tool: configure.py, directory: llvm, args: [--shared-libs, --no-assertions], environment: {UR_FAST: "1"}}
compiler: {cc: clang, cxx: clang++, id: Clang, version: "18.1.3"}
artifact: {name: sycl_linux_default, run: 1, built_from: "0123456789abcdef"}
nightly: nightly-2025-03-11
image: "ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest"
image_digest: "sha256:3333333333333333333333333333333333333333333333333333333333333333"
device: {backend: level_zero, type: gpu, name: Iris Xe, platform: Level-Zero, driver: "1.3.28717", architecture: intel_gpu_tgllp, adapter: v2}
environment: {SYCL_UR_TRACE: "0"}
job_environment: {UR_L0_DEBUG: "0"}
lit: {cxx_flags: -O1}
targets: [sycl-ls]
checks: [leaks]
emulate_devices: 2
kernel_cache: cold
repeat: 2
stress: 2
dropped: [LD_PRELOAD]
doubts: [CI ran ctest with a preset]
failures:
  - test: "SYCL :: Basic/range.cpp"
    runner: lit
    suite: e2e
    kind: assertion
    signature: "assertion: sycl::range_of(8).last == 8"
    status: SIGABRT
    complaint: "check: FAIL: range"
    command: range.cpp.tmp.out
    occurrence: 2
    program: RangeTests
    test_case: Range.StartsAtZero
    arguments: [--data, "{source}/data"]
    directory: "{build}/test"
    timeout: 600
    doubt: it failed in a later step
    place: "range.cpp:6"
    message: "Assertion `sycl::range_of(8).last == 8' failed."
    line: 78
    device: {backend: opencl, type: cpu}
    also: ["assertion: another"]
    frames: [main]
    path: sycl/test-e2e/Basic/range.cpp
