// A grid as the kernels lay it out.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/grid.hpp"
#include "propagators/kernels/problem.hpp"

namespace undertow {

class Geometry {
 public:
  /// `block` cells of a row lie together.
  Geometry(Grid grid, int block, bool adjoint = false);

  [[nodiscard]] Grid const& grid() const { return grid_; }
  [[nodiscard]] int block() const { return block_; }
  [[nodiscard]] int granule() const { return granule_of(block_); }
  [[nodiscard]] int filters() const { return grid_.has_second_filters() ? 2 : 1; }
  [[nodiscard]] Box box() const;
  [[nodiscard]] Layer layer(int axis) const { return layers_[axis]; }

  /// Of the arrays that have every cell.
  [[nodiscard]] Layout layout() const { return lay_out(box().high); }
  [[nodiscard]] Layout memory_layout(int axis) const;

  /// The blocks of an array with this layout. Fails past the limit of an int.
  [[nodiscard]] static std::size_t blocks(Layout const& layout, int shots);

  /// Reals in the fields and CPML memories of one shot, with this many pole states on each component of E.
  [[nodiscard]] std::size_t state_size(int pole_states) const;

  /// Of one list of filters, which go on into the margin.
  [[nodiscard]] int profile_planes(int axis) const { return round_up(grid_.axes[axis].cells + 2 * granule(), block_); }

  /// The filters of an axis, as Problem::profiles has them.
  [[nodiscard]] std::vector<double> profile(int axis) const;

 private:
  [[nodiscard]] Layout lay_out(std::array<int, 3> const& cells) const;

  Grid grid_;
  int block_;
  std::array<Layer, 3> layers_;
};

}  // namespace undertow
