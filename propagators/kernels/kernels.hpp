// The compiled kernels. The build makes one object for each device, scheme, order and precision, from the
// definitions in cpu_kernels.hpp and gpu_kernels.hpp.
#pragma once

#include <string>

#include "propagators/kernels/problem.hpp"
#include "propagators/kernels/wavefront_plan.hpp"

namespace Kokkos {
class Cuda;
}

namespace undertow {

/// Scenes alone reach the TE scheme, and tide-GPR reuses a background in TM alone.
constexpr bool has_pass(Scheme scheme, Pass pass) {
  return scheme == Scheme::tm || pass == Pass::materials || (scheme == Scheme::em3d && pass != Pass::scattered);
}

/// Such as undertow::tm::adjoint::march.
inline std::string kernel_label(Scheme scheme, Pass pass, std::string const& schedule) {
  return "undertow::" + std::string(name(scheme)) + "::" + std::string(name(pass)) + "::" + schedule;
}

template <class Real>
using CpuKernel = void (*)(Problem<Real> const& problem, Sweep const& work);

/// Takes `steps` steps. The result is in problem.state, which may have changed places with `spare`. The work is
/// ordered on `space`, though some may run on the instance beside it.
template <class Real>
using GpuKernel = void (*)(Kokkos::Cuda const& space, Kokkos::Cuda const& beside, Problem<Real>& problem,
                           State<Real>& spare, int steps, bool prefers_teams);

template <Scheme S, int Radius, class Real>
struct CpuKernels {
  static CpuKernel<Real> find(Pass pass);
};

template <Scheme S, int Radius, class Real>
struct GpuKernels {
  static GpuKernel<Real> find(Pass pass);
};

/// pick(variant) for the variant of a pass, or null.
template <class Kernel, Scheme S, int Radius, class Real, class Pick>
Kernel pick_variant(Pass pass, Pick const& pick) {
  Kernel kernel = nullptr;
  unroll<pass_count>([&](auto i) {
    if constexpr (has_pass(S, static_cast<Pass>(i()))) {
      if (pass == static_cast<Pass>(i())) kernel = pick(Variant<S, Radius, Real, static_cast<Pass>(i())>{});
    }
  });
  return kernel;
}

}  // namespace undertow
