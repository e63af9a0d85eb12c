// A medium of materials in the form that the kernels read.
#pragma once

#include <cstdint>
#include <vector>

#include "propagators/geometry.hpp"
#include "propagators/material.hpp"

namespace undertow {

/// See Medium in kernels/problem.hpp. Entry 0 is all zeros, for the margins.
template <class Real>
struct MaterialTable {
  std::vector<std::uint32_t> index;
  std::vector<Real> coefficients;
  int real_poles = 0, complex_poles = 0;
};

/// Fails if a table of this many items is past the reach of its index.
void require_indexable(std::size_t items);

template <class Real>
MaterialTable<Real> tabulate(Geometry const& geometry, MaterialMap const& map);

}  // namespace undertow
