#include "fft/plans.hpp"

namespace undertow::fft {

template class Plan<float, CpuSpace>;
template class Plan<double, CpuSpace>;
template class Correlator<float, CpuSpace>;
template class Correlator<double, CpuSpace>;

#ifdef KOKKOS_ENABLE_CUDA
template class Plan<float, Kokkos::Cuda>;
template class Plan<double, Kokkos::Cuda>;
template class Correlator<float, Kokkos::Cuda>;
template class Correlator<double, Kokkos::Cuda>;
#endif

}  // namespace undertow::fft
