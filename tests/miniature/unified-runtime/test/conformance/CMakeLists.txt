# The conformance suite: lit runs shards of a googletest binary on the adapters that are built.
include(${PROJECT_SOURCE_DIR}/cmake/FindLit.cmake)
option(UR_BUILD_ADAPTER_OPENCL "Build the OpenCL adapter" OFF)
option(UR_BUILD_ADAPTER_NATIVE_CPU "Build the native CPU adapter" OFF)

add_library(adapters STATIC ${PROJECT_SOURCE_DIR}/tools/adapters.cpp)
target_include_directories(adapters PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(adapters PRIVATE HAS_OPENCL=$<BOOL:${UR_BUILD_ADAPTER_OPENCL}>
                           HAS_NATIVE_CPU=$<BOOL:${UR_BUILD_ADAPTER_NATIVE_CPU}>)
target_link_libraries(adapters PUBLIC OpenCL)

add_executable(urinfo ${PROJECT_SOURCE_DIR}/tools/urinfo.cpp)
target_link_libraries(urinfo adapters)
set_target_properties(urinfo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

add_executable(queue-test queue.cpp)
target_link_libraries(queue-test adapters gtest gtest_main)
set_target_properties(queue-test PROPERTIES RUNTIME_OUTPUT_DIRECTORY queue)

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/lit.site.cfg.py
     "config.binary_dir = '${CMAKE_CURRENT_BINARY_DIR}'
lit_config.load_config(config, '${CMAKE_CURRENT_SOURCE_DIR}/lit.cfg.py')
")
add_custom_target(check-unified-runtime-conformance ${URLIT_LIT_BINARY} -sv
                  ${CMAKE_CURRENT_BINARY_DIR} DEPENDS queue-test urinfo USES_TERMINAL)
