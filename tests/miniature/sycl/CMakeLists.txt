set(HEADERS ${CMAKE_BINARY_DIR}/include/sycl)
add_custom_command(OUTPUT ${HEADERS}/sycl.hpp DEPENDS include/sycl/sycl.hpp
                   COMMAND cp -r ${CMAKE_CURRENT_SOURCE_DIR}/include ${CMAKE_BINARY_DIR})
add_custom_target(sycl-headers DEPENDS ${HEADERS}/sycl.hpp)
install(DIRECTORY include/sycl DESTINATION include COMPONENT sycl-headers)

add_subdirectory(${TOP}/unified-runtime/source ${CMAKE_BINARY_DIR}/unified-runtime)

add_library(sycl SHARED source/devices.cpp source/handles.cpp source/queue.cpp source/range.cpp)
set_target_properties(sycl PROPERTIES SOVERSION 8)
target_include_directories(sycl PUBLIC include source)
target_link_libraries(sycl PUBLIC OpenCL ze_loader)
if(UR_STATIC_LOADER)
  target_link_libraries(sycl PRIVATE ur_loader)
endif()
install(TARGETS sycl DESTINATION lib COMPONENT sycl)

# As upstream, the runtime waits for things that it does not link, and they need the compiler.
add_custom_target(sycl-jit DEPENDS clang)
add_custom_target(libsycldevice DEPENDS clang)
add_dependencies(sycl sycl-headers ur_adapter_level_zero sycl-jit libsycldevice)

add_executable(sycl-ls tools/sycl-ls.cpp)
target_link_libraries(sycl-ls sycl)
install(TARGETS sycl-ls DESTINATION bin COMPONENT sycl-ls)
add_custom_target(sycl-toolchain ALL DEPENDS clang sycl sycl-ls)
add_lit_suite(check-sycl SYCL ${CMAKE_CURRENT_SOURCE_DIR}/test ${CMAKE_CURRENT_BINARY_DIR}/test
              sycl-toolchain FileCheck)

add_executable(RangeTests EXCLUDE_FROM_ALL unittests/range.cpp)
target_link_libraries(RangeTests sycl gtest gtest_main)
set(UNITS ${CMAKE_CURRENT_BINARY_DIR}/unittests)
set_target_properties(RangeTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${UNITS}/range
                      INSTALL_RPATH ${CMAKE_BINARY_DIR}/lib)
file(WRITE ${UNITS}/lit.site.cfg.py "import lit.formats
config.name = 'SYCL-Unit'
config.test_format = lit.formats.GoogleTest('.', 'Tests')
config.test_source_root = config.test_exec_root = '${UNITS}'
")
add_custom_target(check-sycl-unittests python3 ${TOP}/llvm/utils/lit/lit.py -sv ${UNITS}
                  DEPENDS RangeTests USES_TERMINAL)
