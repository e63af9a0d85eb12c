#pragma once

#include "propagators/kernels/kernels.hpp"
#include "propagators/kernels/wavefront.hpp"

namespace undertow {

template <Scheme S, int Radius, class Real>
CpuKernel<Real> CpuKernels<S, Radius, Real>::find(Pass pass) {
  return pick_variant<CpuKernel<Real>, S, Radius, Real>(
      pass, [](auto variant) { return &Wavefront<decltype(variant)>::sweep; });
}

}  // namespace undertow
