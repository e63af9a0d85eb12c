#pragma once

#include <cmath>
#include <complex>

#include "core/constants.hpp"

namespace undertow::imaging {

/// Beyond the critical angle, a ray in the ground reaches an antenna on the surface as an evanescent wave. This is the
/// phase factor of its transmission coefficient, for an electric field across the line and time as exp(+i omega t).
/// `sine` is that of the ray's angle from the vertical.
template <class Real>
std::complex<Real> surface_turn(Real sine, Real velocity) {
  Real const ratio = velocity / static_cast<Real>(light_speed);
  Real const critical_square = ratio < Real(0.99) ? ratio * ratio : Real(0.98);
  Real const below_one = sine * sine < 1 ? sine * sine : 1;
  Real const square = below_one > critical_square ? below_one : critical_square;
  Real const scale = 1 / (1 - critical_square);
  return {std::sqrt((1 - square) * scale), std::sqrt((square - critical_square) * scale)};
}

}  // namespace undertow::imaging
