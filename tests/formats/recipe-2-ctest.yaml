# Run this with `cirepro replay FILE`. cirepro-recipe(5) describes the format.
version: 1
profile: intel-llvm
origin: "https://example.invalid/intel/llvm/actions/runs/13800000001/job/38600000003"
date: "2025-03-10"
os: linux
source:
  repository: intel/llvm
  commit: broken

# How CI built it.
configure:
  tool: cmake
  directory: unified-runtime
  args:
    - "-DUR_PAD_POOLS=ON"
compiler:
  id: GNU
  version: "12.2.0"

# For --container.
image: "ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest"

# Built before the tests run.
targets:
  - all

# What to expect. Only `test` is needed; the signature makes the verdict certain.
failures:
  - test: pool+sizes
    suite: ctest
    kind: check
    signature: "check: pool.cpp pool_size(8) 8"
    basis: source
    status: failed
    command: Pool.KeepsSize
    place: "pool.cpp:13"
    message: "pool.cpp:13: Failure\nExpected equality of these values:\npool_size(8)\nWhich is: 9\n8"
    line: 71
    cases:
      - Pool.KeepsSize
    passed_cases: 1
    controls:
      - clean-up
      - work-group
