// The data of an inversion as they come: from an instrument, from a scan, or from a simulation of the true ground.
#pragma once

#include "imaging/inversion/observations.hpp"
#include "storage/formats/radargram.hpp"

namespace undertow::imaging {

struct Recordings {
  Radargram radargram;
  std::vector<std::vector<scene::Site>> sources;  ///< for each of its traces
  std::vector<Trace> traces;                      ///< with their receivers and weights
  std::optional<double> time_zero;
  bool from_instrument = false;
};

Recordings take_recordings(Setting const& setting, Device device);

}  // namespace undertow::imaging
