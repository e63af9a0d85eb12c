// A medium of materials in the form that the kernels read.
#pragma once

#include <cstdint>
#include <vector>

#include "core/ranks.hpp"
#include "propagators/geometry.hpp"
#include "propagators/material.hpp"

namespace undertow {

/// See Medium in kernels/problem.hpp. Entry 0 is all zeros, for the margins.
struct MaterialTable {
  std::vector<std::uint32_t> index;
  int real_poles = 0, complex_poles = 0;
};

/// Fails if a table of this many items is past the reach of its index.
void require_indexable(std::size_t items);

/// The coefficients may be as large as the fields, so they go straight to where allocate(count) says, on the host.
/// That may be asked again, for more. All `slabs` come to the same numbers of poles, since they trade their states.
template <class Real>
MaterialTable tabulate(Geometry const& geometry, MaterialMap const& map, Ranks const& slabs,
                       std::function<Real*(std::size_t)> const& allocate);

}  // namespace undertow
