// Launches on the GPU: teams that take several steps, and two passes in place for what they leave.
#pragma once

#include <algorithm>
#include <string>

#include "core/kokkos.hpp"
#include "propagators/kernels/in_place.hpp"
#include "propagators/kernels/kernels.hpp"
#include "propagators/kernels/teams.hpp"

namespace undertow {

/// A team of Kokkos whose threads can also ask the others of their warp.
template <class Team>
struct TeamOfWarps {
  Team const& team;

  [[nodiscard]] __device__ int league_rank() const { return team.league_rank(); }
  [[nodiscard]] __device__ int team_rank() const { return team.team_rank(); }
  __device__ void team_barrier() const { team.team_barrier(); }

  /// Beyond the warp, the thread's own number.
  template <int Distance, class Number>
  [[nodiscard]] __device__ Number from_neighbour(Number number) const {
    unroll<parts_of<Number>>([&](auto i) {
      for (auto& cell : part<i()>(number).lane) {
        cell =
            Distance > 0 ? Kokkos::shfl_down(cell, Distance, gpu_block) : Kokkos::shfl_up(cell, -Distance, gpu_block);
      }
    });
    return number;
  }
};

template <class Schedule>
struct TeamKernel {
  using Scratch = typename Schedule::Scratch;

  TeamLaunch<typename Schedule::Real> launch;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Team const& team) const {
#ifdef __CUDA_ARCH__  // halves the time to compile
    void* const scratch = team.team_shmem().get_shmem_aligned(launch.plan.scratch_bytes, alignof(Scratch));
    assume_team_scratch(scratch);
    Schedule::run(launch, TeamOfWarps<Team>{team}, static_cast<Scratch*>(scratch));
#endif
  }
};

/// Half a step in place. A team takes a block from each of a few rows and planes, which share neighbours in cache.
template <class K, bool Electric>
struct HalfStepKernel {
  using Real = typename K::Real;
  static constexpr int lanes = gpu_lanes(sizeof(Real), K::pass), per_block = gpu_block / lanes;
  static constexpr int rows = has_axis(K::scheme, 1) ? 4 : 1, planes = 16 / rows, threads = per_block * rows * planes;

  /// As many as leave each thread the registers to start all of its reads together.
  static constexpr int resident_teams = 512 / threads;

  Problem<Real> problem;
  int index, first_shot, shots;
  Step step = problem.step(index);
  unsigned packs = packs_in_row(problem.active.high[2]), bands = ceil_div(active(1), rows);
  unsigned teams = ceil_div(packs * bands * shots * ceil_div(active(0), planes), unsigned{per_block});

  [[nodiscard]] int active(int axis) const { return problem.active.high[axis] - problem.active.low[axis]; }

  /// Whole blocks, unless that would leave many threads idle. A team then goes on into the next band of rows.
  static unsigned packs_in_row(int cells) {
    int const padded = round_up(cells, gpu_block);
    return (5 * (padded - cells) < padded ? padded : round_up(cells, sector_cells)) / lanes;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    unsigned const thread = team.team_rank();
    // E goes through the grid backwards, so that each pass begins with the cells that the last left in cache.
    unsigned rank = (Electric ? teams - 1 - team.league_rank() : team.league_rank()) * per_block + thread % per_block;
    int const x = take_digit(rank, packs) * lanes;
    int const y = problem.active.low[1] + (rows == 1 ? 0 : take_digit(rank, bands) * rows) + thread / per_block % rows;
    int const shot = first_shot + take_digit<unsigned>(rank, shots);
    int const k = problem.active.low[0] + rank * planes + thread / per_block / rows;
    Box const needed = intersection(problem.active, problem.stirred(shot, index, 1, K::lag));
    if (!overlap({{k, y, x}, {k + 1, y + 1, x + lanes}}, needed)) return;
#ifdef __CUDA_ARCH__
    Row<K, gpu_block> const row(problem, shot, k, y, step);
    InPlace<K, lanes, gpu_block, Electric> site{problem, row, x / gpu_block, x % gpu_block};
    site.prefetch();
    site.advance();
#endif
  }
};

template <int Threads, int Teams, class Kernel>
void launch_teams(Kokkos::Cuda const& space, std::string const& label, Kernel const& kernel, int teams, int threads,
                  int scratch_bytes = 0) {
  Kokkos::TeamPolicy<Kokkos::Cuda, Kokkos::LaunchBounds<Threads, Teams>> policy(space, teams, threads);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes));
  Kokkos::parallel_for(label, passing_arguments(policy), kernel);
}

inline GpuLimits limits_of(Kokkos::Cuda const& space) {
  cudaDeviceProp const& device = space.cuda_device_prop();
  return {device.multiProcessorCount, static_cast<int>(device.sharedMemPerBlock),
          static_cast<int>(device.sharedMemPerMultiprocessor), device.l2CacheSize};
}

/// In a long run, half of the shots go to a second stream. Its teams fill the gaps between the launches of the first.
class StartTeams {
 public:
  StartTeams(Kokkos::Cuda const& space, Kokkos::Cuda const& beside, int steps)
      : spaces_{&space, &beside}, steps_(steps) {}

  template <class Schedule, class Real>
  void operator()(std::type_identity<Schedule> /*schedule*/, TeamLaunch<Real> launch) {
    using K = typename Schedule::Variant;
    static std::string const label = kernel_label(K::scheme, K::pass, has_axis(K::scheme, 1) ? "march" : "tile");
    int const shots = launch.problem.shots, each = launch.plan.teams_per_shot();
    if (launch.first == 0 && shots > 1 && steps_ >= 4 * launch.count && shots * each > limits_of(*spaces_[0]).units) {
      streams_ = 2;
      spaces_[0]->fence();
    }
    for (int stream = 0; stream < streams_; ++stream) {
      launch.first_shot = shots * stream / streams_;
      launch.shots = shots * (stream + 1) / streams_ - launch.first_shot;
      launch_teams<Schedule::most_threads, 1>(*spaces_[stream], label, TeamKernel<Schedule>{launch},
                                              launch.shots * each, launch.plan.threads,
                                              launch.plan.scratch_bytes + alignof(typename Schedule::Scratch));
    }
  }

  void finish() const {
    if (streams_ == 2) spaces_[1]->fence();
  }

 private:
  Kokkos::Cuda const* spaces_[2];
  int steps_, streams_ = 1;
};

template <class K, bool Electric, class Real>
void half_step_on_gpu(Kokkos::Cuda const& space, Problem<Real> const& problem, int index, int first_shot, int shots) {
  using Kernel = HalfStepKernel<K, Electric>;
  static std::string const label = kernel_label(K::scheme, K::pass, Electric ? "ampere" : "faraday");
  Kernel const kernel{problem, index, first_shot, shots};
  launch_teams<Kernel::threads, Kernel::resident_teams>(space, label, kernel, kernel.teams, Kernel::threads);
}

/// Steps [first, end) in two passes each. Groups of shots take all of their steps in turn, one on each stream.
template <class K, class Real>
void advance_in_place(Kokkos::Cuda const& space, Kokkos::Cuda const& beside, Problem<Real> const& problem, int first,
                      int end) {
  using Kernel = HalfStepKernel<K, true>;
  double const cells = 1. * problem.cells[0] * problem.cells[1] * problem.cells[2];
  int const items = field_count(K::scheme) * K::parts + electric_count(K::scheme) * problem.medium.pole_states();
  int const group = shots_in_group({problem.shots, end - first, cells, cells * items * sizeof(Real),
                                    Kernel::threads * Kernel::resident_teams * Kernel::lanes},
                                   limits_of(space));
  bool const splits = group < problem.shots;
  if (splits) space.fence();
  for (int pair = 0; pair < problem.shots; pair += 2 * group) {
    for (int step = first; step < end; ++step) {
      for (int shot = pair; shot < std::min(pair + 2 * group, problem.shots); shot += group) {
        int const shots = std::min(group, problem.shots - shot);
        half_step_on_gpu<K, false>(shot == pair ? space : beside, problem, step, shot, shots);
        half_step_on_gpu<K, true>(shot == pair ? space : beside, problem, step, shot, shots);
      }
    }
  }
  if (splits) beside.fence();
}

template <class K, TeamShape Shape, class Real>
void advance_on_gpu(Kokkos::Cuda const& space, Kokkos::Cuda const& beside, Problem<Real>& problem,
                    [[maybe_unused]] State<Real>& spare, int steps, [[maybe_unused]] bool prefers_teams) {
  int done = 0;
  if constexpr (Shape.threads > 0) {
    StartTeams start(space, beside, steps);
    done = advance_in_teams<K, Shape>(problem, spare, steps, limits_of(space), prefers_teams, start);
    start.finish();
  }
  advance_in_place<K>(space, beside, problem, done, steps);
}

template <Scheme S, int Radius, class Real>
GpuKernel<Real> GpuKernels<S, Radius, Real>::find(Pass pass) {
  return pick_variant<GpuKernel<Real>, S, Radius, Real>(pass, [](auto variant) {
    using K = decltype(variant);
    return &advance_on_gpu<K, team_shape(S, Radius, sizeof(Real), K::pass), Real>;
  });
}

}  // namespace undertow
