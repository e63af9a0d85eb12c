// The GPU's mapping on teams of CPU threads, so that it is tested where there is no GPU.
#include "fft/kernels/stage_kernel.hpp"
#include "fft/plans.hpp"

template struct undertow::fft::Backend<float, undertow::CpuSpace, undertow::fft::Mapping::threads>;
template class undertow::fft::Plan<float, undertow::CpuSpace, undertow::fft::Mapping::threads>;
template class undertow::fft::Correlator<float, undertow::CpuSpace, undertow::fft::Mapping::threads>;
