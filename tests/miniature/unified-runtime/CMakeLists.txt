# A plain CMake project, tested with ctest, googletest and lit.
cmake_minimum_required(VERSION 3.20)
project(plain CXX)
enable_testing()

option(UR_PAD_POOLS "Round allocations up" OFF)
if(UR_NEED_MISSING)
  find_package(MissingDependency REQUIRED)
endif()
add_compile_definitions(PADDING=$<BOOL:${UR_PAD_POOLS}>)

add_executable(pool-test test/pool.cpp)
target_link_libraries(pool-test gtest gtest_main)
add_test(NAME pool+sizes COMMAND pool-test)
add_test(NAME clean-up COMMAND true)
set_tests_properties(clean-up PROPERTIES FIXTURES_CLEANUP pools)
set_tests_properties(pool+sizes PROPERTIES FIXTURES_REQUIRED pools)

add_executable(work-group test/work_group.cpp)
target_link_libraries(work-group OpenCL)
add_test(NAME work-group COMMAND work-group)

file(WRITE ${CMAKE_BINARY_DIR}/settings.txt "padding is ${UR_PAD_POOLS}")
file(WRITE ${CMAKE_BINARY_DIR}/checks/lit.site.cfg.py "import lit.formats
config.name = 'Plain Checks'
config.suffixes = ['.test']
config.excludes = ['conformance']
config.test_format = lit.formats.ShTest(False)
config.test_source_root = '${CMAKE_SOURCE_DIR}/test'
config.test_exec_root = '${CMAKE_BINARY_DIR}/checks'
config.substitutions.append(('%settings', '${CMAKE_BINARY_DIR}/settings.txt'))
")

if(UR_BUILD_TESTS)
  add_subdirectory(test/conformance)
endif()
