configure_file(include/sycl/sycl.hpp ${CMAKE_BINARY_DIR}/include/sycl/sycl.hpp COPYONLY)
add_library(sycl source/devices.cpp source/handles.cpp source/queue.cpp source/range.cpp)
target_include_directories(sycl PUBLIC include source)
target_link_libraries(sycl PUBLIC OpenCL ze_loader)

add_executable(sycl-ls tools/sycl-ls.cpp)
target_link_libraries(sycl-ls sycl)
add_custom_target(sycl-toolchain ALL DEPENDS sycl sycl-ls)
add_lit_suite(check-sycl SYCL ${CMAKE_CURRENT_SOURCE_DIR}/test ${CMAKE_CURRENT_BINARY_DIR}/test
              sycl-toolchain FileCheck)

add_executable(RangeTests EXCLUDE_FROM_ALL unittests/range.cpp)
target_link_libraries(RangeTests sycl gtest gtest_main)
set(UNITS ${CMAKE_CURRENT_BINARY_DIR}/unittests)
set_target_properties(RangeTests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${UNITS}/range)
file(WRITE ${UNITS}/lit.site.cfg.py "import lit.formats
config.name = 'SYCL-Unit'
config.test_format = lit.formats.GoogleTest('.', 'Tests')
config.test_source_root = config.test_exec_root = '${UNITS}'
")
add_custom_target(check-sycl-unittests python3 ${TOP}/llvm/utils/lit/lit.py -sv ${UNITS}
                  DEPENDS RangeTests USES_TERMINAL)
