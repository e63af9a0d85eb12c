// What a solver keeps from call to call.
#pragma once

#include <cmath>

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
        geometry(survey.grid, Schedule::block),
        sources(space, survey, survey.sources, "source", -1 / cell_volume(survey.grid)),
        receivers(space, survey, survey.receivers, "receiver", 1) {
    if (options.memory_budget == 0) options.memory_budget = available_memory(device_of<Space>) / 4 * 3;
  }

  /// Frees the arrays of earlier calls unless this one needs the same, so that together they stay within the budget.
  void prepare_for(std::size_t bytes, int kind) {
    if (std::exchange(last_call_, std::pair(bytes, kind)) == std::pair(bytes, kind)) return;
    space.fence();
    shared.trim(0);
    for (auto& workspace : forward) workspace.trim(0);
    for (auto& workspace : backward) workspace.trim(0);
  }

  Space space;
  Survey survey;
  SolverOptions options;
  Geometry geometry;
  Antennas<Space, Real> sources, receivers;
  Workspace<typename Space::memory_space> shared;
  typename Wave<Schedule>::Memory forward, backward;

 private:
  static double cell_volume(Grid const& grid) {
    return grid.axes[0].spacing * grid.axes[1].spacing * grid.axes[2].spacing;
  }

  std::pair<std::size_t, int> last_call_;
};

}  // namespace undertow
