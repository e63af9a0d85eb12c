// Sources and receivers, sorted into the granules of a grid.
#pragma once

#include <vector>

#include "propagators/geometry.hpp"

namespace undertow {

/// One part of a field at a point, and its time series: sample t is series[t * stride].
template <class Real>
struct Tie {
  Point point;
  TapRole role;
  int part;
  Real* series;
  int stride;
};

struct GranuleTaps {
  std::int64_t granule;
  int first;
};

template <class Real>
struct TapTable {
  std::vector<Tap<Real>> taps;  ///< from index 1
  std::vector<GranuleTaps> granules;
};

/// Fails for a point that is not in the batch.
template <class Real>
TapTable<Real> sort_taps(Geometry const& geometry, int shots, std::vector<Tie<Real>> const& ties);

/// For each shot. Unless only its traces count, every cell is a receiver.
template <class Real>
std::vector<Endpoints> endpoints_of(Geometry const& geometry, int shots, std::vector<Tie<Real>> const& ties,
                                    bool only_traces);

}  // namespace undertow
