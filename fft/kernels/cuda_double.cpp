#define UNDERTOW_FFT_ON_GPU
#include "fft/kernels/stage_kernel.hpp"

template struct undertow::fft::Backend<double, Kokkos::Cuda>;
