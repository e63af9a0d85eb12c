// The ground below a profile, where it varies.
#pragma once

#include "storage/formats/array.hpp"
#include "storage/formats/radargram.hpp"

namespace undertow::imaging {

/// Square cells as [position][depth], from the first trace and from the highest elevation. Those at the edges go on
/// beyond them.
struct GroundModel {
  Array<double> permittivity;
  double cell = 0;

  [[nodiscard]] double refractive_index(double along, double depth) const;
};

/// Checks the model, and continues its ground up through whatever it has above the surface. Returns the median velocity
/// right under the antennas. The profile is a regular one.
double settle_model(GroundModel& model, Radargram const& profile);

/// Of a wave that goes straight down for half the time of the traces, where it gets deepest.
double mean_velocity(GroundModel const& model, Radargram const& profile);

}  // namespace undertow::imaging
