# Shared, with its own Kokkos inside and unseen, so that its users need no C++ compiler.
add_library(undertow_c SHARED arguments.cpp solver_c.cpp)
undertow_configure(undertow_c)
target_link_libraries(undertow_c PRIVATE undertow_engine_calls undertow_propagators)
if(UNDERTOW_HAS_CUDA)
  # The driver's library is missing on the machines that many build on.
  target_link_options(undertow_c INTERFACE LINKER:--allow-shlib-undefined)
endif()

# Its thread outlives every call, so the library is never unloaded.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(undertow_c PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(undertow_c PROPERTIES
  EXPORT_NAME solver_c LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${exports}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  INTERFACE_COMPILE_FEATURES "" INTERFACE_INCLUDE_DIRECTORIES "")
