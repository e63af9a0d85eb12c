// A table of materials in 2D TM that three numbers for each cell can replace. On a CPU those step faster.
#pragma once

#include <algorithm>

#include "propagators/geometry.hpp"
#include "propagators/kernels/medium.hpp"

namespace undertow {

/// Not for several media, poles, a loss of H or two gains of it in a cell, or so many cells that the memory would
/// count.
template <class Real>
bool is_plain(Geometry const& geometry, Medium<Real> const& table) {
  constexpr std::int64_t most_cells = 1 << 22;
  Grid const& grid = geometry.grid();
  if (grid.scheme != Scheme::tm || grid.has_second_filters() || grid.cells() > most_cells) return false;
  if (table.per_shot || table.pole_states() > 0) return false;
  std::size_t const block = geometry.block();
  return std::all_of(table.index, table.index + Geometry::blocks(geometry.layout(), 1), [&](std::uint32_t entry) {
    Real const *const one = table.coefficients + (entry + 2) * block, *const other = one + 2 * block;
    bool plain = std::equal(one, other, other);
    for (std::size_t lane = 0; lane < block; ++lane) plain &= one[lane] == 1 || one[block + lane] == 0;
    return plain;
  });
}

/// Copies the decay and the gain of E, and the gain of H.
template <class Real>
Medium<Real> plain_medium(Geometry const& geometry, Medium<Real> const& table, Real* cells) {
  std::size_t const block = geometry.block();
  Real* next = cells;
  for (std::size_t n = 0; n < Geometry::blocks(geometry.layout(), 1); ++n) {
    for (int const item : {0, 1, 3})
      next = std::copy_n(table.coefficients + (table.index[n] + item) * block, block, next);
  }
  return {cells};
}

}  // namespace undertow
