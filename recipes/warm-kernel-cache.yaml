# A failure that shows only when the kernel comes from the cache.
# Try it: make miniature && build/cirepro replay recipes/warm-kernel-cache.yaml --source build/miniature --yes
version: 1
profile: intel-llvm
source:
  repository: intel/llvm
  commit: broken # a tag of the miniature
configure:
  tool: configure.py
environment:
  SYCL_CACHE_PERSISTENT: "1"
kernel_cache: warm
failures:
  - test: "SYCL :: Program/cached.cpp"
    kind: exception
    signature: "exception: UR_RESULT_ERROR_INVALID_BINARY"
