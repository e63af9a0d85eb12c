#include "fft/kernels/stage_kernel.hpp"

template struct undertow::fft::Backend<float, undertow::CpuSpace>;
template struct undertow::fft::Backend<double, undertow::CpuSpace>;
