# Unified Runtime, as a part of the SYCL build. The runtime opens a shared adapter by name, or, as
# upstream has since mid-2026, links a static loader that holds the adapter.
option(UR_STATIC_LOADER "Link the loader and the adapter into the runtime" OFF)
if(UR_STATIC_LOADER)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  add_library(ur_adapter_level_zero STATIC adapters/level_zero/adapter.cpp)
  add_library(ur_loader STATIC loader/loader.cpp)
  target_link_libraries(ur_loader PRIVATE ur_adapter_level_zero)
  target_compile_definitions(ur_loader PUBLIC UR_STATIC_LOADER)
  install(TARGETS ur_loader DESTINATION lib COMPONENT unified-runtime-loader)
else()
  add_library(ur_adapter_level_zero SHARED adapters/level_zero/adapter.cpp)
  install(TARGETS ur_adapter_level_zero DESTINATION lib COMPONENT ur_adapter_level_zero)
endif()
