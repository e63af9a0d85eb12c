#pragma once

#include <string>

#include "core/kokkos.hpp"
#include "fft/factorization.hpp"
#include "fft/launch.hpp"
#include "fft/space.hpp"

namespace undertow::fft {

/// The kernels of one precision on one device. They are defined in kernels/stage_kernel.hpp and compiled into the
/// library for float and double, with each device's natural mapping.
template <class Real, class Space, Mapping mapping = natural_mapping<Space>>
struct Backend {
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "the compute precision is float or double; half is an input precision");

  static DeviceLimits limits(Space const& space);
  static void launch(Space const& space, std::string const& label, Stage const& stage, int teams);
  static void keep_maximum(Space const& space, Real const* outputs, int points, int count, int first_template,
                           Real* maximum, int* winners);
};

}  // namespace undertow::fft
