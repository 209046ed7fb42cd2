# Builds the toolchain, runs the suites that need no device, and may compile the E2E tests too.
name: Linux build

on:
  workflow_call:
    inputs:
      cc: {type: string, default: gcc}
      cxx: {type: string, default: g++}
      build_configure_extra_args: {type: string, default: --hip --cuda --native_cpu}
      checks:
        description: The check targets to build, as a JSON list
        type: string
        default: '[]'
      toolchain_artifact: {type: string, required: true}
      e2e_filter: {type: string}
      e2e_binaries_artifact: {type: string}
      e2e_binaries_preview_artifact: {type: string}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build + LIT
    runs-on: [Linux, build]
    container:
      image: ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest
      options: -u 1001:1001
    env:
      CCACHE_MAXSIZE: 8G
    steps:
    - uses: actions/checkout@v4
      with:
        sparse-checkout: |
          devops/actions
    - uses: actions/checkout@v4
      with:
        path: src
    - name: Configure
      env:
        CC: ${{ inputs.cc }}
        CXX: ${{ inputs.cxx }}
        ARGS: ${{ inputs.build_configure_extra_args }}
      run: |
        mkdir -p $GITHUB_WORKSPACE/build
        cd $GITHUB_WORKSPACE/build
        python3 $GITHUB_WORKSPACE/src/buildbot/configure.py -w $GITHUB_WORKSPACE \
          -s $GITHUB_WORKSPACE/src -o $GITHUB_WORKSPACE/build -t Release \
          --ci-defaults --use-zstd $ARGS \
          -DCMAKE_INSTALL_PREFIX=$GITHUB_WORKSPACE/install \
          -DLLVM_INSTALL_UTILS=ON
    - name: Compile
      id: compile
      run: cmake --build $GITHUB_WORKSPACE/build --target sycl-toolchain

    # A suite that fails does not stop the steps after it.
    - name: check-llvm
      if: ${{ !cancelled() && contains(fromJSON(inputs.checks), 'check-llvm') }}
      run: cmake --build $GITHUB_WORKSPACE/build --target check-llvm
    - name: check-clang
      if: ${{ !cancelled() && contains(fromJSON(inputs.checks), 'check-clang') }}
      run: cmake --build $GITHUB_WORKSPACE/build --target check-clang
    - name: check-sycl
      if: ${{ !cancelled() && contains(fromJSON(inputs.checks), 'check-sycl') }}
      run: cmake --build $GITHUB_WORKSPACE/build --target check-sycl
    - name: check-sycl-unittests
      if: ${{ !cancelled() && contains(fromJSON(inputs.checks), 'check-sycl-unittests') }}
      run: cmake --build $GITHUB_WORKSPACE/build --target check-sycl-unittests

    - name: Pack the toolchain
      id: pack
      if: ${{ !cancelled() && steps.compile.conclusion == 'success' }}
      run: |
        mkdir toolchain
        cp -r build/bin build/lib build/include toolchain
        tar -I zstd -cf llvm_sycl.tar.zst -C toolchain .
    - name: Upload the toolchain
      if: ${{ !cancelled() && steps.pack.conclusion == 'success' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.toolchain_artifact }}
        path: llvm_sycl.tar.zst
        retention-days: 3

    - name: Build the E2E tests
      if: ${{ !cancelled() && steps.pack.conclusion == 'success' && inputs.e2e_binaries_artifact }}
      uses: ./devops/actions/run-tests/linux/e2e
      env:
        LIT_FILTER: ${{ inputs.e2e_filter }}
      with:
        testing_mode: build-only
        sycl_compiler: $GITHUB_WORKSPACE/toolchain/bin/clang++
        extra_lit_opts: --param sycl_build_targets="spir;nvidia;amd"
        binaries_artifact: ${{ inputs.e2e_binaries_artifact }}
    - name: Build the E2E tests in preview mode
      if: >-
        !cancelled() && steps.pack.conclusion == 'success' && inputs.e2e_binaries_preview_artifact
      uses: ./devops/actions/run-tests/linux/e2e
      env:
        LIT_FILTER: ${{ inputs.e2e_filter }}
      with:
        testing_mode: build-only
        sycl_compiler: $GITHUB_WORKSPACE/toolchain/bin/clang++
        extra_lit_opts: --param test-preview-mode=True
        binaries_artifact: ${{ inputs.e2e_binaries_preview_artifact }}
