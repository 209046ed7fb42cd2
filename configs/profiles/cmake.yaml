# Any CMake project that is tested with ctest, googletest, Catch2 or lit. Its options come from the
# log. cirepro-profile(5) describes the format.
version: 1

definitions: ["*"]
variables: ["*"]
lit_params: ["*"]
werror_on: [-DCMAKE_COMPILE_WARNING_AS_ERROR=ON, -DUR_DEVELOPER_MODE=ON]
werror_off: [-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF, -DUR_DEVELOPER_MODE=OFF]
disk_gb: 2
job_memory_mb: 1024

suites:
  - name: lit
    runner: lit
    tests: ["* :: *"]
    devices: native
  - name: ctest
    runner: ctest
    devices: native
    libraries: [lib]
  - name: gtest
    runner: gtest
    devices: native
    libraries: [lib]
  - name: catch2
    runner: catch2
    devices: native
    libraries: [lib]
