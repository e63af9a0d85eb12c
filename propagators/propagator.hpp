// The state of a batch of shots on one device, and the means to step it.
#pragma once

#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/executor.hpp"
#include "propagators/cells.hpp"
#include "propagators/schedules.hpp"
#include "propagators/taps.hpp"

namespace undertow {

struct MarkTaps {
  GranuleTaps const* granules;
  int* first_taps;

  KOKKOS_FUNCTION void operator()(int i) const { first_taps[granules[i].granule] = granules[i].first; }
};

template <class Schedule>
class Propagator {
 public:
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;
  static constexpr int block = Schedule::block;
  using Array = Blocked<Real, block>;

  Propagator(Executor<Space> executor, Grid const& grid, Pass pass)
      : executor_(std::move(executor)), geometry_(grid, block, is_adjoint(pass)), pass_(pass), schedule_(grid, pass) {
    problem_.has_second_filters = grid.has_second_filters();
    require(!problem_.has_second_filters || pass == Pass::materials, "derivatives need a CPML of first order");
    problem_.layout = geometry_.layout();
    problem_.active = geometry_.box();
    std::vector<Real> profiles;
    std::size_t starts[3] = {};
    for (int axis = 0; axis < 3; ++axis) {
      problem_.cells[axis] = grid.axes[axis].cells;
      for (int j = 0; j < grid.order / 2; ++j) {
        problem_.weights[axis][j] = difference_weight(grid.order / 2, j + 1) / grid.axes[axis].spacing;
      }
      problem_.layers[axis] = geometry_.layer(axis);
      problem_.memory_layouts[axis] = geometry_.memory_layout(axis);
      std::vector<double> const profile = geometry_.profile(axis);
      problem_.second_planes[axis] = geometry_.profile_planes(axis);
      starts[axis] = profiles.size();
      profiles.insert(profiles.end(), profile.begin(), profile.end());
    }
    Real const* const all = executor_.copy_of("profiles", profiles);
    for (int axis = 0; axis < 3; ++axis) problem_.profiles[axis] = all + starts[axis];
    problem_.time_direction = is_adjoint(pass) ? -1 : 1;
  }

  /// Begins with all fields at zero, and without taps. The medium's arrays must outlive the batch.
  void start(int shots, Medium<Real> const& medium) {
    require(shots > 0, "a batch has ", shots, " shots");
    problem_.shots = shots;
    problem_.medium = medium;
    zero_states();
    problem_.first_taps = nullptr;
    problem_.quiet = {};
  }

  /// Replaces the taps. Their series are on the device.
  void set_taps(std::vector<Tie<Real>> const& ties) {
    TapTable<Real> const table = sort_taps(geometry_, problem_.shots, ties);
    problem_.taps = executor_.copy_of("taps", table.taps);
    GranuleTaps const* const granules = executor_.copy_of("tapped_granules", table.granules);
    int* const first = executor_.template zeros<int>(
        "first_taps", granule_index(block, Geometry::blocks(problem_.layout, problem_.shots), 0));
    executor_.for_each("mark_taps", table.granules.size(), MarkTaps{granules, first});
    problem_.first_taps = first;
  }

  /// For a batch that has just started with these ties, and whose fields nothing else will change. Series that are read
  /// must begin as zeros. Given the number of all steps, only those series stay right, and not the fields.
  void skip_quiet_cells(std::vector<Tie<Real>> const& ties, std::optional<int> all_steps) {
    if (std::getenv("UNDERTOW_EVERY_CELL") != nullptr) return;
    problem_.quiet = {executor_.copy_of("endpoints", endpoints_of(geometry_, shots(), ties, all_steps.has_value())), 0,
                      all_steps.value_or(std::numeric_limits<int>::max())};
  }

  /// For a medium that freezes the cells outside a box. Their snapshots may then stay unwritten.
  void skip_frozen_cells(Box const& active) { problem_.active = active; }

  /// Takes the steps from `first_time` on; an adjoint pass counts down.
  void advance(int first_time, int steps, Snapshots const& snapshots = {}) {
    if (steps <= 0) return;
    if (problem_.first_taps == nullptr) set_taps({});
    problem_.first_time = first_time;
    problem_.snapshots = snapshots;
    schedule_.advance(executor_, problem_, spare_, steps);
    problem_.quiet.taken += steps;
    problem_.quiet.left -= steps;
  }

  /// Calls body(place, item) in a box of every shot.
  template <class Body>
  void for_each_cell(std::string const& label, Box const& box, int items, Body const& body) const {
    undertow::for_each_cell<block>(executor_, label, shots(), box, items, body);
  }

  // The arrays of the present state. A step may move them.
  [[nodiscard]] Array fields() const {
    return {problem_.state.fields, problem_.layout, field_count(scheme()) * parts()};
  }
  [[nodiscard]] Array poles() const { return {problem_.state.poles, problem_.layout, pole_items()}; }
  [[nodiscard]] Array sums() const { return {problem_.state.sums, problem_.layout, sum_items * parts()}; }
  [[nodiscard]] Array memories(int axis) const {
    return {problem_.state.memories[axis], problem_.memory_layouts[axis], memories_per_axis(scheme()) * parts()};
  }

  /// Fields, poles and memories together.
  [[nodiscard]] char* state() const { return reinterpret_cast<char*>(problem_.state.fields); }
  [[nodiscard]] std::size_t state_bytes() const { return state_bytes_; }

  [[nodiscard]] Executor<Space> const& executor() const { return executor_; }
  [[nodiscard]] Geometry const& geometry() const { return geometry_; }
  [[nodiscard]] Problem<Real> const& problem() const { return problem_; }
  [[nodiscard]] Scheme scheme() const { return geometry_.grid().scheme; }
  [[nodiscard]] int parts() const { return part_count(pass_); }
  [[nodiscard]] int shots() const { return problem_.shots; }

 private:
  [[nodiscard]] int pole_items() const { return electric_count(scheme()) * problem_.medium.pole_states(); }

  [[nodiscard]] std::size_t reals(Layout const& layout, int items) const {
    return Geometry::blocks(layout, problem_.shots) * items * block;
  }

  /// All in one piece: the state, which begins with its fields, then the spare one and the sums.
  void zero_states() {
    std::size_t size = 0;
    auto const place = [&](Layout const& layout, int items) {
      return std::exchange(size, size + reals(layout, items));
    };
    place(problem_.layout, fields().items);
    std::size_t const poles = place(problem_.layout, pole_items());
    std::size_t starts[3] = {};
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_axis(scheme(), axis)) continue;
      Array const shape = memories(axis);
      problem_.second_memories[axis] = reals(shape.layout, shape.items);
      starts[axis] = place(shape.layout, shape.items * geometry_.filters());
    }
    state_bytes_ = size * sizeof(Real);
    std::size_t const states = schedule_.needs_spare() ? 2 * size : size;
    Real* const all = executor_.template zeros<Real>(
        "state", states + (is_adjoint(pass_) ? reals(problem_.layout, sums().items) : 0));
    auto const state_at = [&](Real* own) {
      return State<Real>{own,
                         {own + starts[0], has_axis(scheme(), 1) ? own + starts[1] : nullptr, own + starts[2]},
                         pole_items() > 0 ? own + poles : nullptr,
                         is_adjoint(pass_) ? all + states : nullptr};
    };
    problem_.state = state_at(all);
    spare_ = state_at(all + states - size);
  }

  Executor<Space> executor_;
  Geometry geometry_;
  Pass pass_;
  Schedule schedule_;
  Problem<Real> problem_;
  State<Real> spare_;
  std::size_t state_bytes_ = 0;
};

}  // namespace undertow
