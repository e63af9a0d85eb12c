#include "propagators/geometry.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>
#include <utility>

#include "core/error.hpp"

namespace undertow {
namespace {

constexpr std::int64_t most_blocks = std::numeric_limits<int>::max();

void check(Grid const& grid) {
  require(is_order(grid.order), "the order is ", grid.order, "; it must be even, from 2 to ", 2 * widest_radius);
  require(has_axis(grid.scheme, 1) || grid.axes[1].cells == 1, "a 2D grid has one cell along axis 1, not ",
          grid.axes[1].cells);
  for (int a = 0; a < 3; ++a) {
    Axis const& axis = grid.axes[a];
    require(axis.cells > 0 && axis.cells <= 1 << 30, "axis ", a, " has ", axis.cells, " cells");
    require(std::isfinite(axis.spacing) && axis.spacing > 0, "the cell size along axis ", a, " is ", axis.spacing);
    for (Layers const* layers : {&axis.electric, &axis.magnetic}) {
      require(layers->low.size() + layers->high.size() <= static_cast<std::size_t>(axis.cells), "axis ", a, " has ",
              axis.cells, " cells, too few for its absorbing layers of ", layers->low.size(), " and ",
              layers->high.size());
    }
    for (auto const& [first, second] :
         {std::tie(axis.electric, axis.second_electric), std::tie(axis.magnetic, axis.second_magnetic)}) {
      require(second.low.size() <= first.low.size() && second.high.size() <= first.high.size(),
              "the second filters of axis ", a, " reach beyond the first");
    }
  }
}

Layer layer_of(Axis const& axis, int beyond, int granule) {
  auto const low = static_cast<int>(std::max(axis.electric.low.size(), axis.magnetic.low.size()));
  auto const high = static_cast<int>(std::max(axis.electric.high.size(), axis.magnetic.high.size()));
  int const end = round_up(axis.cells, granule);
  Layer const layer{low == 0 ? 0 : round_up(low + beyond, granule),
                    high == 0 ? end : std::max(axis.cells - high - beyond, 0) / granule * granule};
  return layer.low_end < layer.high_begin ? layer : Layer{end, end};
}

}  // namespace

Geometry::Geometry(Grid grid, int block, bool adjoint) : grid_(std::move(grid)), block_(block) {
  check(grid_);
  for (int axis = 0; axis < 3; ++axis)
    layers_[axis] = layer_of(grid_.axes[axis], adjoint ? grid_.order / 2 : 0, axis == 2 ? granule() : 1);
}

Box Geometry::box() const { return {{}, {grid_.axes[0].cells, grid_.axes[1].cells, grid_.axes[2].cells}}; }

Layout Geometry::lay_out(std::array<int, 3> const& cells) const {
  int const margin = grid_.order / 2;
  int const margin_rows = has_axis(grid_.scheme, 1) ? margin : 0;
  // Where packs are narrower than blocks, the margin holds a whole one, for threads that lie beyond the grid.
  std::int64_t const row = ceil_div(
      granule() < block_ ? round_up(cells[2], granule()) + round_up(margin, granule()) : cells[2] + margin, block_);
  std::int64_t const plane = row * (cells[1] + margin_rows);
  require(plane <= most_blocks / (cells[0] + 2 * margin + 2), "a grid of ", cells[0], " x ", cells[1], " x ", cells[2],
          " cells is past the limit of ", most_blocks * block_, " cells");
  // Two blocks, since the narrowest hold fewer cells than the widest stencil reaches.
  return {static_cast<int>(row), static_cast<int>(plane), static_cast<int>(plane * (cells[0] + margin)),
          static_cast<int>(margin * plane + margin_rows * row + 2)};
}

Layout Geometry::memory_layout(int axis) const {
  std::array<int, 3> cells = box().high;
  cells[axis] = layers_[axis].rank(cells[axis]);
  return lay_out(cells);
}

std::size_t Geometry::blocks(Layout const& layout, int shots) {
  std::int64_t const count = layout.origin + std::int64_t{layout.shot} * shots;
  require(count <= most_blocks, "a batch of ", shots, " shots is past the limit of 2^31 blocks of cells; split it");
  return count;
}

std::size_t Geometry::state_size(int pole_states) const {
  Scheme const scheme = grid_.scheme;
  std::size_t items = blocks(layout(), 1) * (field_count(scheme) + electric_count(scheme) * pole_states);
  for (int axis = 0; axis < 3; ++axis) {
    if (has_axis(scheme, axis)) items += blocks(memory_layout(axis), 1) * memories_per_axis(scheme) * filters();
  }
  return items * block_;
}

std::vector<double> Geometry::profile(int axis) const {
  Axis const& along = grid_.axes[axis];
  int const padded = profile_planes(axis);
  std::vector<double> items(static_cast<std::size_t>(padded) * 2 * profile_items * filters());
  for (int list = 0; list < 2 * filters(); ++list) {
    Layers const& layers =
        *std::array{&along.electric, &along.magnetic, &along.second_electric, &along.second_magnetic}[list];
    int const phase = list % 2, earlier_blocks = list / 2 * padded / block_;
    int const low_end = static_cast<int>(layers.low.size()),
              high_begin = along.cells - static_cast<int>(layers.high.size());
    for (int column = 0, i = 0; i < padded; ++column) {
      double* const first = &items[(std::size_t{2} * (earlier_blocks + column) + phase) * profile_items * block_];
      for (int lane = 0; lane < block_; ++lane, ++i) {
        Absorber const filter = i < low_end                          ? layers.low[i]
                                : i >= high_begin && i < along.cells ? layers.high[i - high_begin]
                                                                     : Absorber{};
        first[profile_a * block_ + lane] = filter.a;
        first[profile_b * block_ + lane] = filter.b;
        first[profile_inverse_kappa * block_ + lane] = filter.inverse_kappa;
      }
    }
  }
  return items;
}

}  // namespace undertow
