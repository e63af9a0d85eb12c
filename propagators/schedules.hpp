// The two schedules, as a propagator drives them. Each fixes the layout that its kernels want.
#pragma once

#include <algorithm>
#include <atomic>

#include "core/denormals.hpp"
#include "core/executor.hpp"
#include "core/pack.hpp"
#include "propagators/kernels/lookup.hpp"
#include "propagators/kernels/medium.hpp"
#include "propagators/kernels/team_plan.hpp"

namespace undertow {

template <class HostSpace, class RealType>
class WavefrontSchedule {
 public:
  using Space = HostSpace;
  using Real = RealType;
  static constexpr int block = simd_bytes / sizeof(Real);

  WavefrontSchedule(Grid const& grid, Pass pass)
      : kernel_(find_kernel<CpuKernels, Real>(grid.scheme, grid.order, pass)),
        label_(kernel_label(grid.scheme, pass, "wavefront")),
        scheme_(grid.scheme),
        pass_(pass),
        radius_(grid.order / 2) {}

  [[nodiscard]] static bool needs_spare() { return false; }

  void advance(Executor<Space> const& executor, Problem<Real> const& problem, State<Real>& /*spare*/, int steps) const {
    int const workers = executor.workers();
    WavefrontPlan const plan = plan_wavefront(job(problem, steps, workers));
    int const between_meetings = plan.stages.size() == 1 ? steps : plan.depth;
    // Between a few steps, other loops visit the cells. They give each worker a run of shots, which is then in its
    // cache.
    bool const in_runs = plan.stages.size() == 1 && steps <= deepest_round && problem.shots % workers == 0;
    int const shots_each = in_runs ? problem.shots / workers : 0;
    for (int first = 0; first < steps; first += between_meetings) {
      for (std::vector<Tile> const& tiles : plan.stages) {
        std::atomic<std::int64_t> next_task = workers;
        Kokkos::parallel_for(label_, Kokkos::RangePolicy<Space>(executor.space, 0, workers).set_chunk_size(1),
                             Stage{kernel_, problem, plan, tiles, first, std::min(first + between_meetings, steps),
                                   shots_each, next_task});
      }
    }
  }

  /// Steps [first, end) on some tiles of every shot.
  struct Stage {
    CpuKernel<Real> kernel;
    Problem<Real> const& problem;
    WavefrontPlan const& plan;
    std::vector<Tile> const& tiles;
    int first, end;
    int shots_each;  ///< if not 0, a worker takes so many shots in a run, and no others
    std::atomic<std::int64_t>& next_task;

    /// A worker begins with the task of its own number, whose cells it is likely to have in cache.
    void operator()(int worker) const {
      FlushDenormals const flush;
      auto const count = static_cast<std::int64_t>(tiles.size());
      auto const run = [&](std::int64_t task) {
        for (int step = first; step < end; step += plan.depth) {
          kernel(problem, {tiles[task % count], static_cast<int>(task / count), step, std::min(plan.depth, end - step),
                           plan.strip, plan.planes, plan.fits_cache});
        }
      };
      if (std::int64_t const own = count * shots_each; own > 0) {
        for (std::int64_t task = worker * own; task < (worker + 1) * own; ++task) run(task);
      } else {
        for (std::int64_t task = worker; task < count * problem.shots; task = next_task++) run(task);
      }
    }
  };

 private:
  [[nodiscard]] WavefrontJob job(Problem<Real> const& problem, int steps, int workers) const {
    bool const is_3d = has_axis(scheme_, 1);
    int const parts = part_count(pass_);
    int const columns = ceil_div(problem.cells[2], block);
    double items = field_count(scheme_) * parts + electric_count(scheme_) * problem.medium.pole_states();
    for (int axis = 0; axis < 3; ++axis)
      items += 1. * memories_per_axis(scheme_) * parts * problem.layers[axis].rank(problem.cells[axis]) /
               problem.cells[axis];
    if (pass_ != Pass::materials) items += cell_medium_items(medium_part_count(pass_));
    if (is_adjoint(pass_)) items += sum_items * parts;
    return {{problem.cells[0], is_3d ? problem.cells[1] : columns},
            {reach_along(0, scheme_, radius_, block), reach_along(1, scheme_, radius_, block)},
            static_cast<std::size_t>(simd_bytes * items * (is_3d ? columns : 1)),
            problem.shots,
            steps,
            workers,
            front_planes(scheme_),
            caches_per_core(scheme_)};
  }

  CpuKernel<Real> kernel_;
  std::string label_;
  Scheme scheme_;
  Pass pass_;
  int radius_;
};

template <class GpuSpace, class RealType>
class GpuSchedule {
 public:
  using Space = GpuSpace;
  using Real = RealType;
  static constexpr int block = gpu_block;

  GpuSchedule(Grid const& grid, Pass pass)
      : kernel_(find_kernel<GpuKernels, Real>(grid.scheme, grid.order, pass)),
        has_teams_(team_shape(grid.scheme, grid.order / 2, sizeof(Real), pass).threads > 0) {}

  [[nodiscard]] bool needs_spare() const { return has_teams_; }

  void advance(Executor<Space> const& executor, Problem<Real>& problem, State<Real>& spare, int steps) const {
    bool const may_split = problem.shots > 1;
    kernel_(executor.space,
            may_split ? executor.workspace.instance_beside(executor.space, Errand::computing) : executor.space, problem,
            spare, steps, executor.prefers_teams);
  }

 private:
  GpuKernel<Real> kernel_;
  bool has_teams_;
};

template <class Space, class Real>
using ScheduleFor = std::conditional_t<is_gpu<Space>, GpuSchedule<Space, Real>, WavefrontSchedule<Space, Real>>;

}  // namespace undertow
