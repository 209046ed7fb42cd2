# A ctest failure of a plain CMake project, in a directory of the miniature.
# Try it: make miniature && build/cirepro replay recipes/plain-cmake.yaml --source build/miniature --yes
version: 1
profile: cmake
source:
  commit: broken
configure:
  tool: cmake
  directory: unified-runtime
  args: [-DUR_PAD_POOLS=ON]
failures:
  - test: pool+sizes
    runner: ctest
    kind: check
    signature: "check: pool.cpp pool_size(8) 8"
