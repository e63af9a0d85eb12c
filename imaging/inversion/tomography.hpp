#pragma once

#include "imaging/inversion/observations.hpp"

namespace undertow::imaging {

struct Tomogram {
  Earth earth;
  std::size_t picks = 0;
  double error_before = 0, error_after = 0;  ///< the median size of the residuals, in seconds
};

/// Fits the first arrivals with a smooth permittivity, along curved rays. The PML follows the ground beside it.
Tomogram fit_traveltimes(Setting const& setting, Observations const& observations, std::function<void()> const& poll);

}  // namespace undertow::imaging
