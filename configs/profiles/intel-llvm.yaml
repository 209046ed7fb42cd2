# intel/llvm: DPC++, its test suites and the in-tree Unified Runtime.
# cirepro-profile(5) describes the format.
version: 1
repositories: [intel/llvm]
signs: ["SYCL :: *", "SYCL-Unit :: *", "check-sycl*", "*/llvm/llvm/*", "*sycl/source/*",
        "*sycl/include/*", "*sycl/test/*", "*sycl/test-e2e/*", "*sycl/unittests/*", "*tools/sycl/*",
        "*sycl-jit/*", "*libdevice/*", "*xptifw/*", "*SYCLLowerIR/*", "*llvm/unified-runtime/*",
        "*tools/unified-runtime/*", "*khronos_sycl_cts/*", "SYCL-CTS *"]

configure_script: buildbot/configure.py
options:
  - {name: --builder-dir, short: -w, value: true, ignored: true}
  - {name: --src-dir, short: -s, value: true, ignored: true}
  - {name: --obj-dir, short: -o, value: true, ignored: true}
  - {name: --build-number, short: -n, value: true, ignored: true}
  - {name: --branch, short: -b, value: true, ignored: true}
  - {name: --base-branch, short: -d, value: true, ignored: true}
  - {name: --pr-number, short: -r, value: true, ignored: true}
  - {name: --l0-headers, value: true, ignored: true}
  - {name: --l0-loader, value: true, ignored: true}
  - {name: --libcxx-include, value: true}
  - {name: --libcxx-library, value: true}
  - {name: --build-type, short: -t, value: true}
  - {name: --cmake-gen, value: true}
  - {name: --cmake-opt, value: true}
  - {name: --cuda, sdk: cuda}
  - {name: --hip, sdk: hip}
  - {name: --rocm, sdk: hip}
  - {name: --hip-platform, value: true, sdk: hip}
  - {name: --native_cpu}
  - {name: --native-cpu-libclc-targets, value: true}
  - {name: --no-assertions}
  - {name: --shared-libs}
  - {name: --llvm-link-dylib}
  - {name: --docs}
  - {name: --werror}
  - {name: --no-werror}
  - {name: --ci-defaults}
  - {name: --system-ocl}
  - {name: --arm}
  - {name: --host-target, value: true}
  - {name: --use-lld}
  - {name: --use-libcxx}
  - {name: --use-zstd}
  - {name: --llvm-external-projects, value: true}
  - {name: --enable-all-llvm-targets}
  - {name: --disable-esimd-cpu}
  - {name: --enable-esimd-emulator}
  - {name: --disable-preview-lib}
  - {name: --add_security_flags, value: true}
  - {name: --level_zero_adapter_version, value: true}
  - {name: --enable-plugin, value: true, renamed: --enable-backends}
  - {name: --enable-backends, value: true, renamed: --enable-plugin}
  - {name: --disable-fusion, renamed: --disable-jit}
  - {name: --disable-jit, renamed: --disable-fusion}

definitions: [CMAKE_BUILD_TYPE, BUILD_SHARED_LIBS, LLVM_ENABLE_*, LLVM_INSTALL_UTILS, LLVM_BUILD_*,
              LLVM_INCLUDE_*, LLVM_USE_SANITIZER, LLVM_LINK_LLVM_DYLIB, LLVM_SPIRV_ENABLE_*,
              LLVM_TARGETS_TO_BUILD, LLVM_EXPERIMENTAL_TARGETS_TO_BUILD, NATIVECPU_USE_OCK,
              SYCL_*, UR_*, XPTI_*, DPCPP_*, CMAKE_POLICY_VERSION_MINIMUM]
werror_on: [--ci-defaults, --werror, -DUR_DEVELOPER_MODE=ON]
werror_off: [-DSYCL_ENABLE_WERROR=OFF, -DXPTI_ENABLE_WERROR=OFF, -DLLVM_ENABLE_WERROR=OFF,
             -DUR_DEVELOPER_MODE=OFF]

variables: [SYCL_*, UR_*, ZE_*, ZES_*, ZET_*, ZEL_*, ONEAPI_*, NEO*, IGC_*, CL_CONFIG_*, XPTI_*, POCL_*,
            OCLGRIND_*, GTEST_*, "*SAN_OPTIONS", CreateMultiple*, Override*, Enable*, Disable*,
            MALLOC_*, GLIBC_TUNABLES]
lit_params: [test-preview-mode, spirv-backend, cxx_flags, enable-*, enable_*, ur_l0_debug, ur_l0_leaks_debug,
             ze_debug, dump_ir, test-mode, sycl_build_targets]

lit: llvm/utils/lit/lit.py
toolchain_targets: [sycl-toolchain, FileCheck, not, count, llvm-size, llvm-cov, llvm-profdata,
                    llvm-config, compiler-rt]
test_paths: [sycl/test-e2e/*, sycl/test/*, sycl/unittests/*, clang/test/*, llvm/test/*,
             llvm-spirv/test/*, unified-runtime/test/*, llvm/utils/lit/*]
mirrored: [unified-runtime]
gdb_scripts: [sycl/gdb/libsycl.so-gdb.py, lib/libsycl.so*-gdb.py]
nightly_asset: sycl_linux.tar.gz
disk_gb: 30
job_memory_mb: 2048
build_core_minutes: 1200
python_modules: [psutil]

# What can be rebuilt without the compiler. A change to any other path means a whole build.
# A part's paths only propose it: the tree's build adds the other parts that a change goes into.
overlay:
  compiler_target: clang
  only_waited_for: [sycl-jit, sycl-fusion, libsycldevice]
  unbuilt_paths: ["*.md", sycl/doc/*, sycl/ReleaseNotes*, .github/*, devops/*]
  compiler_paths: ["*_libdevice.hpp", "*/nativecpu_state.hpp", sycl/include/sycl/__spirv/*,
                   sycl/include/CL/__spirv/*]
  parts:
    - name: runtime
      paths: [sycl/source/*, sycl/include/*, sycl/tools/sycl-ls*, sycl/gdb/*, unified-runtime/include/*,
              unified-runtime/source/common/*, unified-runtime/cmake/*, unified-runtime/CMakeLists.txt,
              sycl/cmake/modules/*UnifiedRuntime*, xpti/*]
      targets: [sycl, sycl-preview, sycl-ls]
      components: [sycl, sycl-preview, sycl-ls, sycl-headers-extras]
    - name: headers
      paths: [sycl/include/*, unified-runtime/include/*, sycl/cmake/modules/*UnifiedRuntime*]
      targets: [sycl-headers]
      components: [sycl-headers]
      not_for_tests: ["*KernelCompiler/*"]
    - name: Unified Runtime
      paths: [unified-runtime/source/*, unified-runtime/include/*, unified-runtime/cmake/*,
              unified-runtime/scripts/*, unified-runtime/CMakeLists.txt,
              sycl/cmake/modules/*UnifiedRuntime*, sycl/plugins/*, sycl/include/*/detail/pi*, xpti/*]
      targets: [ur_loader, ur_adapter_*, ur_sanitizer_layer, umf, pi_*]
      components: [unified-runtime-loader, ur_adapter_*, unified-memory-framework, pi_*]
      replaces: [lib/libur_adapter_*, lib/libpi_*]
    - name: XPTI
      paths: [xpti/*, xptifw/*]
      targets: [xpti, xptifw]
      components: [xpti, xptifw]
  savings:
    - option: -DUR_ENABLE_SYMBOLIZER=OFF
      effect: device sanitizer reports name no source lines
      not_for_tests: ["*Sanitizer/*"]

# What a word in a RUN line needs besides a target of its own name. lit's own set-up runs the first.
run_words:
  - {words: ["*"], targets: [FileCheck, not, count, llvm-config]}
  - {words: ["%clang*", "clang++", "%fsycl*"], targets: [clang, clang-resource-headers, sycl-headers]}
  - {words: [-fsycl], targets: [sycl-toolchain]}

# The first suite that fits a failure runs it.
suites:
  - name: sycl
    runner: lit
    tests: ["SYCL :: *"]
    marks: ["*/sycl/test/*", check-sycl]
    directory: tools/sycl/test
    sources: sycl/test
    targets: [check-sycl]
    build_params: [SYCL_TRIPLE]
  - name: e2e
    runner: lit
    tests: ["SYCL :: *"]
    standalone: sycl/test-e2e
    devices: sycl
  - name: clang
    runner: lit
    tests: ["Clang :: *"]
    directory: tools/clang/test
    sources: clang/test
    targets: [clang-test-depends]
  - name: llvm
    runner: lit
    tests: ["LLVM :: *"]
    directory: test
    sources: llvm/test
    targets: [llvm-test-depends]
  - name: llvm-spirv
    runner: lit
    tests: ["LLVM_SPIRV :: *"]
    directory: tools/llvm-spirv/test
    sources: llvm-spirv/test
    targets: [check-llvm-spirv]
  - name: unified-runtime
    runner: lit
    tests: ["Unified Runtime*"]
    targets: [deps_check-unified-runtime]
    devices: native
  - name: unified-runtime-gtest
    runner: gtest
    tests: ["Unified Runtime*", "ur*Test*"]
    devices: native
    libraries: [lib]
    loads: [ur_loader, ur_adapter_*]
    lit_config: unified-runtime/test/conformance/lit.cfg.py
    environment: {UR_L0_V2_FORCE_DISABLE_COPY_OFFLOAD: "1"}
  - name: unit
    runner: gtest
    self_contained: true
    libraries: [tools/sycl/unittests/lib, lib]
    environment: {SYCL_CONFIG_FILE_NAME: null.cfg, SYCL_DEVICELIB_NO_FALLBACK: "1"}
  - name: catch2
    runner: catch2
    devices: native
    libraries: [lib]
  - name: cts
    runner: catch2
    repository: KhronosGroup/SYCL-CTS
    branch: main
    standalone: "."
    params: {SYCL_IMPLEMENTATION: DPCPP, DPCPP_INSTALL_DIR: "{toolchain}"}
    devices: sycl
  - name: other-lit
    runner: lit
    tests: ["* :: *"]
  - name: ctest
    runner: ctest
    devices: native
    libraries: [lib]
