// The part of a grid that one of several ranks has. It also holds copies of its neighbours' nearest planes, the halos.
// Each step spoils a few more of those from the outside, so deep ones last for a block of steps.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/grid.hpp"
#include "core/ranks.hpp"

namespace undertow {

/// Planes [first, end) of axis 0.
struct Planes {
  int first = 0, end = 0;

  [[nodiscard]] int size() const { return std::max(end - first, 0); }
  [[nodiscard]] bool contains(int plane) const { return plane >= first && plane < end; }
  [[nodiscard]] Planes within(Planes const& other) const {
    return {std::max(first, other.first), std::min(end, other.end)};
  }
};

/// Some planes of a grid, with the absorbing layers that they have there.
Grid cut(Grid const& grid, Planes const& planes);

/// For one rank alone, it is the whole grid. Planes are counted in the whole grid.
struct Slab {
  /// Refuses a grid that is not 3D, or has too few planes.
  Slab(Grid const& whole, Slabs const& slabs, Device device);

  [[nodiscard]] bool is_whole() const { return ranks->size() == 1; }
  [[nodiscard]] std::size_t plane_cells() const { return std::size_t{1} * grid.axes[1].cells * grid.axes[2].cells; }

  /// Side 0 faces the rank before this one, and side 1 the next.
  [[nodiscard]] bool has_neighbour(int side) const { return side == 0 ? held.first < own.first : held.end > own.end; }
  [[nodiscard]] Planes received(int side) const;
  [[nodiscard]] Planes sent(int side) const;

  /// All that the sent planes depend on, a block of steps later.
  [[nodiscard]] Planes seam(int side) const;

  /// About what the seams and the parcels take, if a propagator keeps `copies` of a state of this size.
  [[nodiscard]] std::size_t overhead(std::size_t state, int copies) const;

  Ranks const* ranks;
  bool overlaps = false;
  int block_steps = 0, halo = 0;
  Planes all, own, held;
  std::array<Planes, 2> absorbing;  ///< of the whole grid
  Grid grid;                        ///< of the held planes
};

/// A rank's values, between the last `count` of the rank before it and the first `count` of the next.
template <class T>
std::vector<T> with_neighbours(Ranks const& ranks, std::span<T const> own, std::size_t count) {
  std::size_t const before = ranks.is_first() ? 0 : count, after = ranks.rank() + 1 == ranks.size() ? 0 : count;
  std::vector<T> all(before + own.size() + after);
  std::ranges::copy(own, all.begin() + before);
  ranks.trade({{{std::as_bytes(own.first(before)), std::as_writable_bytes(std::span(all).first(before))},
                {std::as_bytes(own.last(after)), std::as_writable_bytes(std::span(all).last(after))}}});
  return all;
}

}  // namespace undertow
