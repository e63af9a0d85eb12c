// A whole bank of templates against one image, on a caller's arrays, for code that does not include Kokkos.
#pragma once

#include <functional>

#include "core/runtime.hpp"
#include "fft/spec.hpp"

namespace undertow::fft {

/// All arrays lie on the device.
template <class Real>
struct Bank {
  Device device;
  void* stream;  ///< a cudaStream_t, on a GPU
  Real const *image, *templates;
  std::size_t count;  ///< of the templates
  Real* values;       ///< the output of each template, or with Keep::maximum the largest
  int* winners;       ///< with Keep::maximum
};

/// Has finished when it returns. `between` is called after each batch, and what it throws ends the work.
template <class Real>
void match_bank(Spec const& spec, Search const& search, Bank<Real> const& bank, std::function<void()> const& between);

}  // namespace undertow::fft
