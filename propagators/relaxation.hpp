// How a term of the susceptibility that goes as exp(rate t) is stepped: by recursive convolution, with E taken as
// linear within a step (Giannakis and Giannopoulos, 2014).
#pragma once

#include <cmath>
#include <complex>

namespace undertow {

/// A term of unit strength adds instant (E' - E) + lag (E - q) to the change of the permittivity times E, where
/// q' = decay q + (1 - decay) E. The rate of a Debye pole is minus one over its time; others have complex ones.
template <class Number>
struct Relaxation {
  Number instant, lag, decay;

  static Relaxation of(Number rate, double time_step) {
    Number const half = std::exp(rate * time_step / 2.), decay = half * half;
    return {1. - half, half * (1. - decay), decay};
  }
};

}  // namespace undertow
