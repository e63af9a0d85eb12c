#pragma once

#include "imaging/inversion/observations.hpp"

namespace undertow::imaging {

/// A factor for each cell, whose square evens out how strongly the sources light it and the receivers hear it.
std::vector<double> illumination_factors(Setting const& setting, Observations const& observations,
                                         std::vector<double> illumination, double wavelength);

}  // namespace undertow::imaging
