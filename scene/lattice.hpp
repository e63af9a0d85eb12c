// The grid of a scene in space and time, along the model's own axes, and how those map to the engine's.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "core/grid.hpp"
#include "core/ranks.hpp"
#include "scene/scene.hpp"

namespace undertow::scene {

/// The cells from `from` up to, but not including, `to`.
struct Region {
  Cell from{}, to{};

  [[nodiscard]] int size(int axis) const { return to[axis] - from[axis]; }
  [[nodiscard]] bool empty() const { return size(0) <= 0 || size(1) <= 0 || size(2) <= 0; }
  [[nodiscard]] std::size_t count() const { return empty() ? 0 : std::size_t{1} * size(0) * size(1) * size(2); }

  [[nodiscard]] bool contains(Cell const& cell) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[axis] < from[axis] || cell[axis] >= to[axis]) return false;
    }
    return true;
  }

  /// The place of a cell in a row-major array over the region.
  [[nodiscard]] std::size_t index(Cell const& cell) const {
    return (std::size_t(cell[0] - from[0]) * size(1) + (cell[1] - from[1])) * size(2) + (cell[2] - from[2]);
  }

  /// Visits the cells in that order.
  void for_each(auto&& visit) const {
    for (int i = from[0]; i < to[0]; ++i) {
      for (int j = from[1]; j < to[1]; ++j) {
        for (int k = from[2]; k < to[2]; ++k) visit(Cell{i, j, k});
      }
    }
  }
};

constexpr Cell shifted(Cell cell, int axis, int cells) {
  cell[axis] += cells;
  return cell;
}

/// The region cut to a run of cells along one axis.
constexpr Region sliced(Region region, int axis, int from, int to) {
  region.from[axis] = from;
  region.to[axis] = to;
  return region;
}

constexpr Region overlap(Region region, Region const& other) {
  for (int axis = 0; axis < 3; ++axis) {
    region.from[axis] = std::max(region.from[axis], other.from[axis]);
    region.to[axis] = std::min(region.to[axis], other.to[axis]);
  }
  return region;
}

/// Rounds to the nearest whole number, and halves toward zero, as gprMax does.
int round_index(double value);

class Lattice {
 public:
  /// Several ranks cut it into slabs along model_axis(0). They must outlive it.
  explicit Lattice(Scene const& scene, Ranks const& slabs = Ranks::alone());

  Cell cells{};
  Vector spacing{};
  int flat_axis = -1;  ///< the invariant axis of a 2D model
  Scheme scheme = Scheme::em3d;
  std::array<Cell, 2> pml_cells{};  ///< at the low and at the high side of each axis
  double vacuum_limit = 0;          ///< the longest stable time step of this order, where waves travel at c
  double time_step = 0;
  int samples = 0;

  [[nodiscard]] Region domain() const { return {{}, cells}; }
  [[nodiscard]] Region clipped(Region const& region) const { return overlap(region, domain()); }

  [[nodiscard]] Ranks const& slabs() const { return *slabs_; }
  /// The cells of this rank's slab, and those whose ground it needs to know.
  [[nodiscard]] Region const& own() const { return own_; }
  [[nodiscard]] Region const& held() const { return held_; }

  /// How many cells lie between a node and the nearest PML; within one, less than 0.
  [[nodiscard]] int pml_clearance(Cell const& node) const;
  [[nodiscard]] bool in_pml(Cell const& node) const { return pml_clearance(node) < 0; }

  [[nodiscard]] int index(int axis, double metres) const { return round_index(metres / spacing[axis]); }
  [[nodiscard]] Cell node(Vector const& position) const;
  [[nodiscard]] Vector position(Cell const& node) const;

  /// The cells between two corners, which must be in order and in the domain. The region may be empty.
  [[nodiscard]] Region region(Span const& corners, std::string const& origin) const;

  /// The same, but it must hold a cell.
  [[nodiscard]] Region solid_region(Span const& corners, std::string const& origin) const;
  [[nodiscard]] Region solid_region(Excerpt const& excerpt) const;

  /// The engine's axes are the model's in cyclic order, which keeps them right-handed.
  [[nodiscard]] int model_axis(int engine_axis) const { return (engine_axis + turn_) % 3; }
  [[nodiscard]] Cell engine_cell(Cell const& cell) const;
  [[nodiscard]] Cell model_cell(Cell const& engine_cell) const;
  [[nodiscard]] Field field(Component component) const;
  [[nodiscard]] Component component(Field field) const;
  [[nodiscard]] bool has(Component component) const;

  /// The place of a cell in an array that is laid out as the engine's are.
  [[nodiscard]] std::size_t offset(Cell const& cell) const {
    return cell[0] * strides_[0] + cell[1] * strides_[1] + cell[2] * strides_[2];
  }
  [[nodiscard]] Cell cell_at(std::size_t offset) const;

  /// The same, in an array of the own cells alone.
  [[nodiscard]] std::size_t own_offset(Cell const& cell) const { return offset(cell) - offset(own_.from); }
  [[nodiscard]] Cell own_cell_at(std::size_t place) const { return cell_at(place + offset(own_.from)); }

  /// Calls visit(first cell, length) for each run of the region along model_axis(2); for a large one, on all threads.
  void for_each_row(Region const& region, std::function<void(Cell const&, int)> const& visit) const;

 private:
  void count_cells(Scene const& scene);
  void fit_pml(AbsorbingLayer const& pml);
  void choose_axes();
  void count_steps(Scene const& scene);
  void cut(Scene const& scene);

  Ranks const* slabs_;
  Region own_, held_;
  int turn_ = 0;
  std::array<std::size_t, 3> strides_{};
};

}  // namespace undertow::scene
