cmake_minimum_required(VERSION 3.20)
project(sycl-e2e-test-suite NONE)

if(NOT EXISTS "${LLVM_LIT}" OR NOT EXISTS "${CMAKE_CXX_COMPILER}")
  message(FATAL_ERROR "LLVM_LIT and CMAKE_CXX_COMPILER must be given")
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
add_custom_target(check-sycl-e2e python3 ${LLVM_LIT} ${CMAKE_BINARY_DIR} USES_TERMINAL)
