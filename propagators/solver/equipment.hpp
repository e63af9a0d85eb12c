// What a solver keeps from call to call.
#pragma once

#include <cmath>
#include <utility>

#include "propagators/solver/wave.hpp"

namespace undertow {

template <class Schedule>
struct Equipment {
  using Space = typename Schedule::Space;
  using Real = typename Schedule::Real;

  Equipment(Space const& instance, Survey described, SolverOptions chosen)
      : space(instance),
        survey(std::move(described)),
        options(std::move(chosen)),
        slab(survey.grid, options.slabs, device_of<Space>),
        geometry(slab.grid, Schedule::block),
        sources(space, survey, slab, survey.sources, "source", -1 / cell_volume(survey.grid)),
        receivers(space, survey, slab, survey.receivers, "receiver", 1) {
    if (options.memory_budget == 0) {
      options.memory_budget =
          available_memory(device_of<Space>) / 4 * 3 / ranks_on_device(*slab.ranks, device_of<Space>);
    }
    options.memory_budget = least_of_slabs(options.memory_budget);
  }

  /// Slabs step together, so they must come to the same plan.
  [[nodiscard]] std::size_t most_of_slabs(std::size_t count) const {
    return slab.is_whole() ? count : static_cast<std::size_t>(slab.ranks->most(static_cast<double>(count)));
  }
  [[nodiscard]] std::size_t least_of_slabs(std::size_t count) const {
    constexpr double beyond_any = 1e18;
    if (slab.is_whole()) return count;
    return static_cast<std::size_t>(slab.ranks->least(std::min(static_cast<double>(count), beyond_any)));
  }

  /// Frees the arrays of earlier calls unless this one needs the same, so that together they stay within the budget. A
  /// call without a history leaves them if it fits beside them, since fresh memory would slow the next gradient. So
  /// does one that differs only beside its `history`, as a gradient with the illumination does from one without.
  void prepare_for(std::size_t bytes, int kind, bool has_history, std::size_t history) {
    std::pair const call(bytes, kind);
    if (call == last_call_ || call == last_guest_) return;
    if (!has_history && held > 0 && held + bytes <= options.memory_budget) {
      held += bytes;
      last_guest_ = call;
      return;
    }
    bool const shares_history = std::exchange(last_history_, history) == history && history > 0 && histories == 0 &&
                                kind == last_call_.second && held + bytes - history <= options.memory_budget;
    last_call_ = call;
    if (shares_history) {
      held += bytes - history;
      return;
    }
    last_guest_ = {};
    held = bytes;
    space.fence();
    histories = 0;
    shared.trim(0);
    for (auto& workspace : forward) workspace.trim(0);
    for (auto& workspace : backward) workspace.trim(0);
  }

  Space space;
  Survey survey;
  SolverOptions options;
  Slab slab;
  Geometry geometry;
  Antennas<Space, Real> sources, receivers;
  Workspace<typename Space::memory_space> shared;
  typename Wave<Schedule>::Memory forward, backward;
  std::size_t held = 0;  ///< at most, in these workspaces
  int histories = 0;     ///< for how many batches forward runs keep their fields; 0 until one does

 private:
  static double cell_volume(Grid const& grid) {
    return grid.axes[0].spacing * grid.axes[1].spacing * grid.axes[2].spacing;
  }

  std::pair<std::size_t, int> last_call_, last_guest_;
  std::size_t last_history_ = 0;
};

}  // namespace undertow
