# The adapter, as a part of the SYCL build.
add_library(ur_adapter_level_zero SHARED adapters/level_zero/adapter.cpp)
install(TARGETS ur_adapter_level_zero DESTINATION lib COMPONENT ur_adapter_level_zero)
