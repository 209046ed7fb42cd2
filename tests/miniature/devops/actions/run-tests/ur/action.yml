name: Unified Runtime's tests
description: A script builds the check target, so no step shows that target or lit's options

inputs:
  test_type: {required: true}
  build_dir: {default: build}

runs:
  using: composite
  steps:
  - shell: bash
    env:
      TEST_TYPE: ${{ inputs.test_type }}
      BUILD_DIR: ${{ inputs.build_dir }}
    run: devops/scripts/ur-test run "$TEST_TYPE" "$BUILD_DIR" "$GITHUB_WORKSPACE"
  - if: always()
    shell: bash
    run: devops/scripts/ur-test filter-log ${{ inputs.test_type }}_tests.log
