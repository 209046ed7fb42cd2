cmake_minimum_required(VERSION 3.20)
project(faults CXX)
enable_testing()
foreach(program plain googletest catch2)
  add_executable(${program} ${program}.cpp)
endforeach()
target_link_libraries(googletest gtest gtest_main)
target_link_libraries(catch2 Catch2WithMain)

foreach(name typed member function thrown wordless crash hang staged chatty sequence long device
             noisy exits heading returns helper code lambda)
  add_test(NAME ${name} COMMAND plain ${name})
endforeach()
add_test(NAME silent COMMAND plain exits)
set_tests_properties(noisy PROPERTIES FAIL_REGULAR_EXPRESSION "ERROR|WARNING")
set_tests_properties(exits PROPERTIES FAIL_REGULAR_EXPRESSION "bad")
set_tests_properties(silent PROPERTIES PASS_REGULAR_EXPRESSION "good")

foreach(filter Trace.Words Trace.Sizes Remark.* Throws.* Two.* Hangs.* All/Size.* Platform.* Suite.*
               All/Dies.*)
  string(REGEX REPLACE "\\.\\*$" "" name ${filter})
  add_test(NAME ${name} COMMAND googletest --gtest_filter=${filter})
endforeach()

foreach(filter throws checks sections remarks [two])
  add_test(NAME catch2-${filter} COMMAND catch2 ${filter})
endforeach()
