// A run on the GPU's schedules: teams take the steps that they can, and two passes in place the rest.
#pragma once

#include <utility>

#include "propagators/kernels/held_tile.hpp"
#include "propagators/kernels/march.hpp"

namespace undertow {

template <class K, TeamShape Shape>
struct TeamSchedule : std::conditional_t<has_axis(K::scheme, 1), March<K, Shape>, HeldTile<K, Shape>> {
  using Variant = K;
  static constexpr int most_threads = Shape.threads;
};

/// Has start(schedule's type, launch) start teams for as many of the steps as it can, and returns their number.
template <class K, TeamShape Shape, class Real, class Start>
int advance_in_teams(Problem<Real>& problem, State<Real>& spare, int steps, GpuLimits const& limits,
                     bool even_if_slower, Start& start) {
  constexpr bool is_3d = has_axis(K::scheme, 1);
  int const pole_states = electric_count(K::scheme) * problem.medium.pole_states();
  if constexpr (K::tabulated && !K::one_pole) {
    if (problem.medium.has_one_pole())
      return advance_in_teams<typename K::WithOnePole, Shape>(problem, spare, steps, limits, even_if_slower, start);
  }
  if (problem.has_second_filters || pole_states > (K::one_pole ? 3 : is_3d ? 0 : most_held_pole_states)) return 0;

  int const medium_items = !K::tabulated                ? cell_medium_items(K::medium_parts)
                           : problem.medium.own_entries ? table_items(K::scheme, 3 * problem.medium.pole_states())
                                                        : 1;
  TeamJob const job{K::scheme,
                    K::radius,
                    K::adjoint,
                    Shape,
                    {problem.cells[0], problem.cells[1], problem.cells[2]},
                    problem.shots,
                    steps,
                    (field_count(K::scheme) * K::parts + pole_states) * static_cast<int>(sizeof(Real)),
                    medium_items * static_cast<int>(sizeof(Real)),
                    sector_cells * sizeof(float) / sizeof(Real),
                    TeamSchedule<K, Shape>::scratch_bytes(Shape.width)};
  std::optional<TeamPlan> const plan = plan_teams(job, limits, even_if_slower);
  int done = 0;
  while (plan && steps - done >= (is_3d ? plan->depth : 1)) {
    int const count = steps - done < plan->depth ? steps - done : plan->depth;
    start(std::type_identity<TeamSchedule<K, Shape>>{}, TeamLaunch<Real>(problem, spare, *plan, done, count));
    std::swap(problem.state, spare);
    done += count;
  }
  return done;
}

}  // namespace undertow
