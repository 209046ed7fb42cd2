# Runs the E2E suite or SYCL-CTS with the toolchain that a build job uploaded.
name: Linux tests

on:
  workflow_call:
    inputs:
      name: {type: string, required: true}
      tests_selector:
        description: e2e or cts
        type: string
        default: e2e
      testing_mode:
        description: full, build-only or run-only
        type: string
        default: full
      target_devices: {type: string}
      toolchain_artifact: {type: string, required: true}
      binaries_artifact: {type: string}
      sycl_compiler: {type: string}
      extra_cmake_args: {type: string}
      extra_lit_opts: {type: string}
      env:
        description: Variables for every step, as a JSON object
        type: string
        default: '{}'

jobs:
  run:
    name: ${{ inputs.name }}
    runs-on: [Linux, gen12]
    container:
      image: ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest
      options: -u 1001 --device=/dev/dri
    env: ${{ fromJSON(inputs.env) }}
    steps:
    - uses: actions/checkout@v4
      with:
        sparse-checkout: |
          devops
    - name: Download the toolchain
      uses: actions/download-artifact@v4
      with:
        name: ${{ inputs.toolchain_artifact }}
    - name: Unpack the toolchain
      run: |
        mkdir toolchain
        tar -I zstd -xf llvm_sycl.tar.zst -C toolchain
    - name: Use the toolchain
      run: |
        echo PATH=$PWD/toolchain/bin/:$PATH >> $GITHUB_ENV
        echo LD_LIBRARY_PATH=$PWD/toolchain/lib/:$LD_LIBRARY_PATH >> $GITHUB_ENV
    - if: inputs.testing_mode != 'build-only'
      run: sycl-ls --verbose

    - if: inputs.tests_selector == 'e2e'
      uses: ./devops/actions/run-tests/linux/e2e
      with:
        testing_mode: ${{ inputs.testing_mode }}
        target_devices: ${{ inputs.target_devices }}
        binaries_artifact: ${{ inputs.binaries_artifact }}
        sycl_compiler: ${{ inputs.sycl_compiler }}
        extra_lit_opts: ${{ inputs.extra_lit_opts }}
    - if: inputs.tests_selector == 'cts'
      uses: ./devops/actions/run-tests/linux/cts
      with:
        testing_mode: ${{ inputs.testing_mode }}
        target_devices: ${{ inputs.target_devices }}
        binaries_artifact: ${{ inputs.binaries_artifact }}
        extra_cmake_args: ${{ inputs.extra_cmake_args }}
