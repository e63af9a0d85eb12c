find_package(benchmark REQUIRED)

execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE commit
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
add_executable(propagators_benchmark propagators.cpp solver.cpp)
undertow_configure(propagators_benchmark)
target_compile_definitions(propagators_benchmark PRIVATE UNDERTOW_COMMIT="${commit}")
target_link_libraries(propagators_benchmark PRIVATE undertow_propagators Kokkos::kokkos benchmark::benchmark)

include(fft.cmake)

if(UNDERTOW_TOOLS)
  add_executable(interfaces_benchmark interfaces.cpp)
  undertow_configure(interfaces_benchmark)
  target_link_libraries(interfaces_benchmark PRIVATE undertow_propagators undertow_formats tide_C)
endif()
