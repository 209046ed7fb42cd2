# Run this with `cirepro replay FILE`. cirepro-recipe(5) describes the format.
version: 1
profile: intel-llvm
origin: "https://example.invalid/intel/llvm/actions/runs/13800000001/job/38600000001"
source:
  repository: intel/llvm
  commit: broken
  parents:
    - "1111111111111111111111111111111111111111"
    - "2222222222222222222222222222222222222222"

# Nothing is run while this is here.
obstacle: "benchmarks hold only for CI's own machine"

# What to expect. Only `test` is needed; the signature makes the verdict certain.
failures:
  - suite: e2e
    kind: check
