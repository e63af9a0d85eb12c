find_package(benchmark REQUIRED)
find_library(FFTW_FLOAT fftw3f REQUIRED)
find_library(FFTW_FLOAT_OPENMP fftw3f_omp REQUIRED)

add_executable(fft_benchmark fft.cpp)
undertow_configure(fft_benchmark)
target_link_libraries(fft_benchmark PRIVATE undertow_fft Kokkos::kokkos benchmark::benchmark ${FFTW_FLOAT_OPENMP}
                                            ${FFTW_FLOAT})
if(UNDERTOW_HAS_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(fft_benchmark PRIVATE CUDA::cufft)
endif()
