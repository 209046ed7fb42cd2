name: SYCL-CTS
description: Compiles the conformance suite, or runs the binaries that another job compiled

inputs:
  testing_mode: {required: true}
  binaries_artifact: {required: true}
  target_devices:
    description: A device selector
  extra_cmake_args:
    description: Added to the suite's configure step

runs:
  using: composite
  steps:
  - if: inputs.testing_mode == 'build-only'
    uses: actions/checkout@v4
    with:
      repository: KhronosGroup/SYCL-CTS
      ref: main
      path: khronos_sycl_cts
  - name: Compile the suite
    if: inputs.testing_mode == 'build-only'
    shell: bash
    env:
      CMAKE_EXTRA_ARGS: ${{ inputs.extra_cmake_args }}
    run: |
      cmake -GNinja -B./build-cts -S./khronos_sycl_cts -DCMAKE_CXX_COMPILER="$(which clang++)" \
        -DSYCL_IMPLEMENTATION=DPCPP -DDPCPP_INSTALL_DIR="$(dirname $(which clang++))/.." \
        $CMAKE_EXTRA_ARGS
      ninja -C build-cts -k0 test_conformance
  - if: inputs.testing_mode == 'build-only'
    shell: bash
    run: tar -I zstd -cf sycl_cts_bin.tar.zst -C build-cts/bin .
  - if: inputs.testing_mode == 'build-only'
    uses: actions/upload-artifact@v4
    with:
      name: ${{ inputs.binaries_artifact }}
      path: sycl_cts_bin.tar.zst

  - if: inputs.testing_mode == 'run-only'
    uses: actions/download-artifact@v4
    with:
      name: ${{ inputs.binaries_artifact }}
  - if: inputs.testing_mode == 'run-only'
    shell: bash
    run: |
      mkdir -p build-cts/bin
      tar -I zstd -xf sycl_cts_bin.tar.zst -C build-cts/bin
  - name: Run each binary
    if: inputs.testing_mode == 'run-only'
    shell: bash
    env:
      ONEAPI_DEVICE_SELECTOR: ${{ inputs.target_devices }}
    run: |
      mkdir logs
      find build-cts/bin/ -type f | sort | while read -r binary; do
        log=logs/$(basename "$binary").log
        (echo "$binary"; date; set +e; timeout 60m "$binary"; echo "exit code: $?"; date) > "$log" 2>&1
      done
      for log in logs/*; do echo "::group::$log"; cat "$log"; echo "::endgroup::"; done
      ! grep 'exit code: [^0]' -r logs
