find_library(FFTW_LONG_DOUBLE fftw3l REQUIRED)

# Apart from the tests themselves, so that Catch2 is spared nvcc.
add_library(fft_test_backends STATIC backends.cpp teams_on_cpu.cpp)
undertow_configure(fft_test_backends)
target_compile_options(fft_test_backends PRIVATE $<$<NOT:$<BOOL:${UNDERTOW_HAS_CUDA}>>:-O1>)
target_link_libraries(fft_test_backends PRIVATE undertow_fft Kokkos::kokkos)

undertow_test(fft SOURCES fft_tests.cpp judges.cpp LIBRARIES fft_test_backends undertow_fft ${FFTW_LONG_DOUBLE})
