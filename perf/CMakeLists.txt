find_package(benchmark REQUIRED)
find_library(FFTW_FLOAT fftw3f REQUIRED)
find_library(FFTW_FLOAT_OPENMP fftw3f_omp REQUIRED)

execute_process(COMMAND git describe --always --dirty WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE commit
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
add_executable(benchmarks fft.cpp main.cpp passes.cpp solver.cpp)
undertow_configure(benchmarks)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS UNDERTOW_COMMIT="${commit}")
target_link_libraries(benchmarks PRIVATE undertow_fft undertow_propagators Kokkos::kokkos benchmark::benchmark
                                         ${FFTW_FLOAT_OPENMP} ${FFTW_FLOAT})
if(UNDERTOW_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(benchmarks PRIVATE CUDA::cufft)
endif()

if(UNDERTOW_TOOLS)
  target_sources(benchmarks PRIVATE interfaces.cpp)
  set_property(SOURCE main.cpp APPEND PROPERTY COMPILE_DEFINITIONS UNDERTOW_TOOLS)
  target_link_libraries(benchmarks PRIVATE undertow_c undertow_formats tide_C)
endif()
