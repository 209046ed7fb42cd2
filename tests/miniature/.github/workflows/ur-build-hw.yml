# Builds one adapter of Unified Runtime, and runs the conformance suite on its hardware.
name: Unified Runtime on hardware

on:
  workflow_call:
    inputs:
      adapter_name: {type: string, required: true}
      queue_fault:
        description: The fault to plant in the queue's tests
        type: string

env:
  UR_LOG_CUDA: level:error;flush:error
  UR_LOG_HIP: level:error;flush:error
  UR_LOG_LEVEL_ZERO: level:error;flush:error
  UR_LOG_NATIVE_CPU: level:error;flush:error
  UR_LOG_OPENCL: level:error;flush:error

jobs:
  adapter:
    name: Build & CTS
    strategy:
      matrix:
        adapter: ['${{ inputs.adapter_name }}']
        build_type: [Debug]
    runs-on: UR_${{ inputs.adapter_name }}
    container: ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest
    steps:
    - uses: actions/checkout@v4
    - name: Put lit on PATH
      working-directory: ./unified-runtime
      run: |
        mkdir -p .venv/bin
        ln -s $GITHUB_WORKSPACE/llvm/utils/lit/lit.py .venv/bin/lit
        echo "$PWD/.venv/bin" >> $GITHUB_PATH
    - name: Configure
      run: >
        cmake
        -S unified-runtime
        -B build
        -DCMAKE_BUILD_TYPE=${{ matrix.build_type }}
        -DUR_BUILD_TESTS=ON
        ${{ format('-DUR_BUILD_ADAPTER_{0}=ON', matrix.adapter) }}
    - name: Test the adapter
      uses: ./devops/actions/run-tests/ur
      env:
        UR_QUEUE_FAULT: ${{ inputs.queue_fault }}
      with:
        test_type: conformance
    # No earlier step names the device.
    - if: always()
      run: ./devops/scripts/get_system_info.sh
