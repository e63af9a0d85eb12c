# Planning needs no Kokkos, and so is spared nvcc.
undertow_library(fft_planning describe.cpp factorization.cpp launch.cpp schedule.cpp spec.cpp)
target_compile_options(undertow_fft_planning PRIVATE $<$<CONFIG:Release>:-O1>)

undertow_library(fft bank.cpp host.cpp plans.cpp kernels/cpu.cpp)
target_link_libraries(undertow_fft PUBLIC undertow_fft_planning undertow_core PRIVATE Kokkos::kokkos)
if(UNDERTOW_HAS_CUDA)
  target_sources(undertow_fft PRIVATE kernels/cuda_float.cpp kernels/cuda_double.cpp)
endif()
