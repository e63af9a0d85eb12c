#include "propagators/passes/run_pass.hpp"

#include "propagators/passes/pass_runner.hpp"

namespace undertow {

template <class Space, class Real>
void run_pass(Executor<Space> const& executor, Run<Real> const& run) {
  PassRunner<ScheduleFor<Space, Real>>(executor, run)();
}

template void run_pass(Executor<CpuSpace> const&, Run<float> const&);
template void run_pass(Executor<CpuSpace> const&, Run<double> const&);
#ifdef KOKKOS_ENABLE_CUDA
template void run_pass(Executor<Kokkos::Cuda> const&, Run<float> const&);
template void run_pass(Executor<Kokkos::Cuda> const&, Run<double> const&);
#endif

}  // namespace undertow
