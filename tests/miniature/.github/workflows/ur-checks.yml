# Builds Unified Runtime as a plain CMake project, and tests it with the caller's script.
name: Unified Runtime's checks

on:
  workflow_call:
    inputs:
      cmake_options: {type: string}
      test_script: {type: string, required: true}

defaults:
  run:
    shell: bash

jobs:
  check:
    name: Build & CTS
    runs-on: Linux
    container: ghcr.io/intel/llvm/ubuntu2404_intel_drivers:latest
    steps:
    - uses: actions/checkout@v4
      with:
        path: src
    - name: Configure
      run: |
        cd src
        cmake -S unified-runtime -B ../build ${{ inputs.cmake_options }}
    - name: Build
      run: cmake --build build -j 2
    - name: Test
      run: ${{ inputs.test_script }}
