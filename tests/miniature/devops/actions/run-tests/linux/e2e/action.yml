name: E2E tests
description: Compiles the tests, runs them, or does both

inputs:
  testing_mode: {required: true}
  target_devices: {default: all}
  binaries_artifact:
    description: What a build-only pass uploads, and a run-only pass downloads
  sycl_compiler:
    description: The clang++ on PATH, unless this names another
  extra_lit_opts:
    description: Added to LIT_OPTS

runs:
  using: composite
  steps:
  - uses: actions/checkout@v4
    with:
      path: llvm
      ref: ${{ github.sha }}
      sparse-checkout: |
        llvm/utils/lit
        sycl/test-e2e
  - if: inputs.testing_mode == 'run-only'
    uses: actions/download-artifact@v4
    with:
      name: ${{ inputs.binaries_artifact }}
  - name: Unpack the tests
    if: inputs.testing_mode == 'run-only'
    shell: bash
    run: |
      mkdir build-e2e
      tar -I zstd -xf e2e_binaries.tar.zst -C build-e2e
  - name: Configure the tests
    if: inputs.testing_mode != 'run-only'
    shell: bash
    run: >
      cmake -GNinja -B./build-e2e -S./llvm/sycl/test-e2e
      -DCMAKE_CXX_COMPILER="${{ inputs.sycl_compiler || '$(which clang++)' }}"
      -DLLVM_LIT="$PWD/llvm/llvm/utils/lit/lit.py"

  # The step that runs lit prints nothing, and a later one fails in its place.
  - name: Run lit
    id: lit
    continue-on-error: true
    shell: bash
    env:
      LIT_OPTS: >-
        -v --no-progress-bar --show-unsupported --show-pass
        --param test-mode=${{ inputs.testing_mode }}
        --param sycl_devices=${{ inputs.target_devices }} ${{ inputs.extra_lit_opts }}
    run: ninja -C build-e2e check-sycl-e2e > e2e.log 2>&1
  - name: Show lit's output
    if: always()
    shell: bash
    run: |
      echo "::group::Show Full E2E Log"
      cat e2e.log
      echo "::endgroup::"
  - name: Repeat the failures
    if: steps.lit.outcome != 'success'
    shell: bash
    run: |
      # Repeat the failures
      sed -En '/^FAILED: /q; /^(Failed|Timed Out|Unexpectedly Passed) Tests/,$p' e2e.log
      exit 1

  # Tests that did not compile keep none of the others from being uploaded.
  - if: ${{ !cancelled() && inputs.testing_mode == 'build-only' }}
    shell: bash
    run: tar -I zstd -cf e2e_binaries.tar.zst -C build-e2e .
  - if: ${{ !cancelled() && inputs.testing_mode == 'build-only' }}
    uses: actions/upload-artifact@v4
    with:
      name: ${{ inputs.binaries_artifact }}
      path: e2e_binaries.tar.zst
  - if: ${{ !cancelled() }}
    shell: bash
    run: rm -rf build-e2e
