# Run this with `cirepro replay FILE`. cirepro-recipe(5) describes the format.
version: 1
profile: profile-2
origin: "https://example.invalid/intel/llvm/actions/runs/13800000001/job/38600000001"
date: "2025-03-10"
os: linux
source:
  repository: intel/llvm
  commit: broken
  parents:
    - "1111111111111111111111111111111111111111"
    - "2222222222222222222222222222222222222222"

# The tests came from here, not from the source above.
tests:
  repository: intel/llvm
  commit: after-culprit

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
  environment:
    UR_FAST: "1"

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

# The release that CI built it with.
nightly: nightly-2025-03-11

# For --container.
image: "ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest"
image_digest: "sha256:3333333333333333333333333333333333333333333333333333333333333333"

# The closest local device is used.
device:
  backend: level_zero
  type: gpu
  name: "Intel(R) Iris(R) Xe Graphics"
  platform: "Intel(R) Level-Zero"
  driver: "1.3.28717"
  architecture: intel_gpu_tgllp
  adapter: v1

# CI ran each test on all of these. A pass on fewer is inconclusive.
devices:
  - "level_zero:gpu"

# Variables that the tests see.
environment:
  SYCL_UR_TRACE: "0"

# Variables set around lit, which hides most of them from the tests.
job_environment:
  UR_L0_DEBUG: "0"

# lit's parameters.
lit:
  cxx_flags: "-O1"

# Built before the tests run.
targets:
  - sycl-ls
checks:
  - leaks
emulate_devices: 2
kernel_cache: cold
repeat: 2
stress: 2

# The tests run with these neighbours and this noise.
conditions:
  after:
    - "SYCL :: Leaks/sampler.cpp"
  beside:
    - "SYCL :: Leaks/unchecked.cpp"
  load: none
  cores: one
  heap: poisoned

# CI had these too. They name places outside its trees, so they are not replayed.
dropped:
  - LD_PRELOAD

# CI set these around lit too. They are not replayed, since lit hides most.
withheld:
  - CCACHE_MAXSIZE

# A pass is inconclusive until each of these is settled and removed.
doubts:
  - "CI ran ctest with a preset"

# It was run with these options, and is again unless you give others.
overrides:
  - "--source"
  - "--env=SYCL_X=1"
  - "--timeout=300"
overrides_key: f5511e06ef0aabc8

# What to expect. Only `test` is needed; the signature makes the verdict certain.
failures:
  - test: "SYCL :: Basic/level_zero_line.cpp"
    suite: e2e
    kind: assertion
    signature: "assertion: Arguments == 1"
    basis: source
    status: SIGABRT
    command: "level_zero_line.cpp.tmp.out interop"
    run_line: 3
    passed_commands:
      - "compile level_zero_line.cpp level_zero_line.cpp.tmp.out"
      - level_zero_line.cpp.tmp.out
    place: "level_zero_line.cpp:8"
    message: "level_zero_line.cpp.tmp.out: level_zero_line.cpp:8: int main(int, char **): Assertion `Arguments == 1' failed."
    line: 183
    controls:
      - "SYCL :: Leaks/sampler.cpp"
  - test: "SYCL :: Basic/range.cpp"
    suite: e2e
    kind: assertion
    signature: "assertion: sycl::range_of(8).last == 8"
    basis: source
    status: SIGABRT
    command: range.cpp.tmp.out
    run_line: 2
    passed_commands:
      - "compile range.cpp range.cpp.tmp.out"
    place: "range.cpp:8"
    message: "range.cpp.tmp.out: range.cpp:8: int main(): Assertion `sycl::range_of(8).last == 8' failed."
    line: 203
    controls:
      - "SYCL :: Leaks/sampler.cpp"
  - test: "SYCL :: Leaks/barrier_event.cpp"
    suite: e2e
    kind: leak
    signature: "leak: Event -"
    basis: report
    complaint: "check: command line:N:N: error: IMPLICIT-CHECK-NOT: excluded string found in input"
    status: "exit 1"
    command: "UR_L0_LEAKS_DEBUG=1 barrier_event.cpp.tmp.out | FileCheck barrier_event.cpp --implicit-check-not=LEAK"
    run_line: 2
    passed_commands:
      - "compile barrier_event.cpp barrier_event.cpp.tmp.out"
    message: "zeEventCreate = 1 \\---> zeEventDestroy = 2 ---> LEAK = -1"
    line: 228
    leaked:
      - "Event -"
    balanced:
      - Sampler
    controls:
      - "SYCL :: Leaks/sampler.cpp"
  - test: "SYCL :: Basic/overrun.cpp"
    runner: lit
    suite: e2e
    kind: check
    signature: "check: FAIL: overrun"
    basis: complaint
    complaint: "check: no result"
    other_complaints:
      - "check: bad size"
    last_words:
      - "stage 1"
    status: "exit 1"
    command: overrun.cpp.tmp.out
    occurrence: 2
    run_line: 3
    program: RangeTests
    test_case: Range.StartsAtZero/0
    parameter: "8"
    shards: 4
    arguments:
      - "--data"
      - "{source}/data"
    directory: "{build}/test"
    timeout: 600
    doubt: "it failed in a later step"
    place: "overrun.cpp:6"
    message: "FAIL: overrun"
    input: "stage 1"
    line: 300
    device:
      backend: level_zero
      type: gpu
    lack: "no fp64 support"
    skips:
      - "Skipping fp64"
    cases:
      - Range.StartsAtZero/0
    passed_cases: 3
    in_ci: unseen
    also:
      - "assertion: another"
    former_signatures:
      - "check: overrun"
    frames:
      - main
    path: sycl/test-e2e/Basic/overrun.cpp

# CI ran the tests in this order. Only `cirepro provoke` uses it.
order:
  workers: 2
  tests:
    - "SYCL :: Basic/level_zero_line.cpp"
    - "SYCL :: Basic/range.cpp"
    - "SYCL :: Leaks/barrier_event.cpp"
    - "SYCL :: Leaks/sampler.cpp"
