add_executable(clang tools/driver/driver.cpp)
target_compile_definitions(clang PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}")

# bin/clang++ is a script around bin/clang, and appears only when that has been built.
function(write_driver_script)
  set(CMAKE_CXX_COMPILER "$root/bin/clang")
  configure_file(${TOP}/llvm/clang++.in clang++ @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE
                 OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()
write_driver_script()
set_target_properties(clang PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/clang++)
add_custom_command(TARGET clang POST_BUILD COMMAND cp clang++ ${CMAKE_BINARY_DIR}/bin
                   BYPRODUCTS ${CMAKE_BINARY_DIR}/bin/clang++)

add_custom_target(clang-test-depends DEPENDS clang FileCheck not)
add_lit_suite(check-clang Clang ${TOP}/clang/test ${CMAKE_CURRENT_BINARY_DIR}/test clang-test-depends)
