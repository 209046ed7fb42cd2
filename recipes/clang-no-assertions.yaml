# A wrong result that needs both clang and --no-assertions.
# Try it: make miniature && build/cirepro replay recipes/clang-no-assertions.yaml --source build/miniature --yes
version: 1
profile: intel-llvm
source:
  repository: intel/llvm
  commit: broken # a tag of the miniature
configure:
  tool: configure.py
  args: [--ci-defaults, --shared-libs, --no-assertions]
compiler:
  cc: clang
  cxx: clang++
device:
  backend: level_zero
  type: gpu
  architecture: intel_gpu_tgllp
failures:
  - test: "SYCL :: Queue/fill_order.cpp"
    kind: assertion
    signature: "assertion: Seen[I] == I"
