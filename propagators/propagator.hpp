// The state of a batch of shots on one device, and the means to step it.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/workspace.hpp"
#include "propagators/cells.hpp"
#include "propagators/schedules.hpp"
#include "propagators/taps.hpp"

namespace undertow {

/// Where work is done. All of it is ordered on `space`.
template <class Space>
struct Executor {
  Space space;
  Workspace<typename Space::memory_space>& workspace;
  int threads = 0;  ///< the most that step the fields on a CPU; 0 for all
};

struct MarkTaps {
  BlockTaps const* blocks;
  int* first_taps;

  KOKKOS_FUNCTION void operator()(int i) const { first_taps[blocks[i].block] = blocks[i].first; }
};

template <class Schedule>
class Propagator {
 public:
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;
  static constexpr int block = Schedule::block;
  using Array = Blocked<Real, block>;

  Propagator(Executor<Space> executor, Grid const& grid, Pass pass)
      : executor_(std::move(executor)),
        geometry_(grid, block, Schedule::granule),
        pass_(pass),
        schedule_(grid, pass, executor_.threads) {
    problem_.layout = geometry_.layout();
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
      starts[axis] = profiles.size();
      profiles.insert(profiles.end(), profile.begin(), profile.end());
    }
    Real const* const all = workspace().copy_of(space(), "profiles", profiles);
    for (int axis = 0; axis < 3; ++axis) problem_.profiles[axis] = all + starts[axis];
    problem_.time_direction = is_adjoint(pass) ? -1 : 1;
  }

  /// Begins with all fields at zero, and without taps. The medium's arrays must outlive the batch.
  void start(int shots, Medium<Real> const& medium) {
    require(shots > 0, "a batch has ", shots, " shots");
    problem_.shots = shots;
    problem_.medium = medium;
    problem_.state = zero_state("");
    if (is_adjoint(pass_)) problem_.state.sums = zeros("sums", problem_.layout, sum_items * parts());
    if (schedule_.needs_spare()) spare_ = zero_state("next_");
    spare_.sums = problem_.state.sums;
    problem_.first_taps = nullptr;
  }

  /// Replaces the taps. Their series are on the device.
  void set_taps(std::vector<Tie<Real>> const& ties) {
    TapTable<Real> const table = sort_taps(geometry_, problem_.shots, ties);
    space().fence();
    problem_.taps = workspace().copy_of(space(), "taps", table.taps);
    BlockTaps const* const blocks = workspace().copy_of(space(), "tapped_blocks", table.blocks);
    int* const first = workspace().template zeros<int>(space(), "first_taps", Geometry::blocks(problem_.layout, problem_.shots));
    Kokkos::parallel_for("undertow::mark_taps", Kokkos::RangePolicy<Space>(space(), 0, table.blocks.size()), MarkTaps{blocks, first});
    problem_.first_taps = first;
  }

  /// Takes the steps from `first_time` on; an adjoint pass counts down.
  void advance(int first_time, int steps, Snapshots const& snapshots = {}) {
    if (steps <= 0) return;
    if (problem_.first_taps == nullptr) set_taps({});
    problem_.first_time = first_time;
    problem_.snapshots = snapshots;
    schedule_.advance(space(), problem_, spare_, steps);
  }

  // The arrays of the present state. A step may move them.
  [[nodiscard]] Array fields() const { return {problem_.state.fields, problem_.layout, field_count(scheme()) * parts()}; }
  [[nodiscard]] Array poles() const { return {problem_.state.poles, problem_.layout, pole_items()}; }
  [[nodiscard]] Array sums() const { return {problem_.state.sums, problem_.layout, sum_items * parts()}; }
  [[nodiscard]] Array memories(int axis) const {
    return {problem_.state.memories[axis], problem_.memory_layouts[axis], memories_per_axis(scheme()) * parts()};
  }

  [[nodiscard]] Space const& space() const { return executor_.space; }
  [[nodiscard]] auto& workspace() const { return executor_.workspace; }
  [[nodiscard]] Geometry const& geometry() const { return geometry_; }
  [[nodiscard]] Problem<Real> const& problem() const { return problem_; }
  [[nodiscard]] Scheme scheme() const { return geometry_.grid().scheme; }
  [[nodiscard]] int parts() const { return part_count(pass_); }
  [[nodiscard]] int shots() const { return problem_.shots; }

 private:
  [[nodiscard]] int pole_items() const { return electric_count(scheme()) * problem_.medium.pole_states(); }

  Real* zeros(std::string const& label, Layout const& layout, int items) {
    return workspace().template zeros<Real>(space(), label, Geometry::blocks(layout, problem_.shots) * items * block);
  }

  State<Real> zero_state(std::string const& prefix) {
    State<Real> state;
    state.fields = zeros(prefix + "fields", problem_.layout, fields().items);
    if (pole_items() > 0) state.poles = zeros(prefix + "poles", problem_.layout, pole_items());
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_axis(scheme(), axis)) continue;
      state.memories[axis] = zeros(prefix + "memories_" + std::to_string(axis), memories(axis).layout, memories(axis).items);
    }
    return state;
  }

  Executor<Space> executor_;
  Geometry geometry_;
  Pass pass_;
  Schedule schedule_;
  Problem<Real> problem_;
  State<Real> spare_;
};

}  // namespace undertow
