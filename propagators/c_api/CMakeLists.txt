undertow_library(c_device device.cpp)
target_link_libraries(undertow_c_device PRIVATE undertow_propagators Kokkos::kokkos)

add_library(tide_C SHARED call.cpp entry_points.cpp plan_interface.cpp translate.cpp)
undertow_configure(tide_C)
# Its users write C, and see none of our folders.
set_target_properties(tide_C PROPERTIES INTERFACE_COMPILE_FEATURES "" INTERFACE_INCLUDE_DIRECTORIES "")
target_link_libraries(tide_C PRIVATE undertow_c_device undertow_engine_thread undertow_kernels)
set_source_files_properties(entry_points.cpp plan_interface.cpp PROPERTIES COMPILE_OPTIONS -O1)

set(arches "")
if(UNDERTOW_HAS_CUDA)
  target_compile_definitions(tide_C PRIVATE UNDERTOW_HAS_CUDA)
  # The driver's library is missing on the machines that many build on.
  target_link_options(tide_C INTERFACE LINKER:--allow-shlib-undefined)
  set(arches ${Kokkos_CUDA_ARCHITECTURES})
endif()
target_compile_definitions(tide_C PRIVATE UNDERTOW_CUDA_ARCHES="${arches}")

# Its thread outlives every call, so the library is never unloaded.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(tide_C PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(tide_C PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} LINK_DEPENDS ${exports})
