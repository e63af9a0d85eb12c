// Launches on the GPU: the march, and two passes in place for what it leaves.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <utility>

#include "propagators/kernels/in_place.hpp"
#include "propagators/kernels/kernels.hpp"
#include "propagators/kernels/march.hpp"

namespace undertow {

template <class M>
struct MarchKernel {
  typename M::Launch launch;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] Team const& team) const {
#ifdef __CUDA_ARCH__  // halves the time to compile
    using P = typename M::P;
    M::run(launch, team,
           static_cast<P*>(team.team_shmem().get_shmem_aligned(launch.plan.scratch_packs * sizeof(P), sizeof(P))));
#endif
  }
};

/// Half a step in place. A team takes a block from each of a few rows and planes, which share neighbours in cache.
template <class K, bool Electric>
struct HalfStepKernel {
  using Real = typename K::Real;
  static constexpr int lanes = sizeof(Real) == 4 && K::parts == 1 ? 2 : 1;
  static constexpr int threads = 256, per_block = gpu_block / lanes;
  static constexpr int rows = has_axis(K::scheme, 1) ? 4 : 1, planes = threads / per_block / rows;

  /// The pass waits on memory, so it gets as many teams as can share the registers without spilling much.
  static constexpr int resident_teams = K::parts == 2 ? 2 : sizeof(Real) == 8 && rows > 1 && K::adjoint ? 3 : 4;

  Problem<Real> problem;
  Step step;
  unsigned columns = ceil_div(problem.cells[2], gpu_block), bands = ceil_div(problem.cells[1], rows);

  [[nodiscard]] int teams() const { return problem.shots * columns * bands * ceil_div(problem.cells[0], planes); }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    unsigned const thread = team.team_rank();
    unsigned rank = team.league_rank();
    int const column = take_digit(rank, columns);
    int const y = (rows == 1 ? 0 : take_digit(rank, bands) * rows) + thread / per_block % rows;
    [[maybe_unused]] int const shot = take_digit<unsigned>(rank, problem.shots);
    int const k = rank * planes + thread / per_block / rows;
    int const lane = thread % per_block * lanes;
    if (k >= problem.cells[0] || y >= problem.cells[1] || column * gpu_block + lane >= problem.cells[2]) return;
#ifdef __CUDA_ARCH__
    Row<K, gpu_block> const row(problem, shot, k, y, step);
    InPlace<K, lanes, gpu_block, Electric, false> site{problem, row, column, lane};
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
  // As an argument; through constant memory, each launch would wait for the last.
  namespace options = Kokkos::Experimental;
  Kokkos::parallel_for(label, options::require(policy, options::WorkItemProperty::HintLightWeight), kernel);
}

inline GpuLimits limits_of(Kokkos::Cuda const& space) {
  cudaDeviceProp const& device = space.cuda_device_prop();
  return {device.multiProcessorCount, static_cast<int>(device.sharedMemPerBlock),
          static_cast<int>(device.sharedMemPerMultiprocessor)};
}

/// Takes as many whole launches as fit in `steps`, and returns the number of steps taken.
template <class K, MarchShape Shape, class Real>
int march_on_gpu(Kokkos::Cuda const& space, Problem<Real>& problem, State<Real>& spare, int steps, bool must_march) {
  using M = March<K, Shape>;
  if (steps < Shape.depth || problem.has_second_filters) return 0;
  std::optional<MarchPlan> const plan = plan_march(M::job(problem), limits_of(space), must_march);
  if (!plan) return 0;
  std::string const label = kernel_label(K::scheme, K::pass, "march");
  int done = 0;
  for (; done + Shape.depth <= steps; done += Shape.depth) {
    launch_teams<Shape.threads, Shape.teams>(space, label, MarchKernel<M>{M::launch(problem, spare, *plan, done)},
                                             problem.shots * plan->teams_per_shot(), plan->threads(),
                                             (plan->scratch_packs + 1) * sizeof(typename M::P));
    std::swap(problem.state, spare);
  }
  return done;
}

template <class K, bool Electric, class Real>
void half_step_on_gpu(Kokkos::Cuda const& space, Problem<Real> const& problem, int index) {
  using Kernel = HalfStepKernel<K, Electric>;
  static std::string const label = kernel_label(K::scheme, K::pass, Electric ? "ampere" : "faraday");
  Kernel const kernel{problem, problem.step(index)};
  launch_teams<Kernel::threads, Kernel::resident_teams>(space, label, kernel, kernel.teams(), Kernel::threads);
}

template <class K, class Real>
void advance_on_gpu(Kokkos::Cuda const& space, Problem<Real>& problem, State<Real>& spare, int steps, bool must_march) {
  int done = 0;
  if constexpr (shape_of<K>.depth > 0) {
    using Special = std::conditional_t<K::tabulated, typename K::WithOnePole, K>;
    done = problem.medium.has_one_pole()
               ? march_on_gpu<Special, shape_of<Special>>(space, problem, spare, steps, must_march)
               : march_on_gpu<K, shape_of<K>>(space, problem, spare, steps, must_march);
  }
  for (; done < steps; ++done) {
    half_step_on_gpu<K, false>(space, problem, done);
    half_step_on_gpu<K, true>(space, problem, done);
  }
}

template <Scheme S, int Radius, class Real>
GpuKernel<Real> GpuKernels<S, Radius, Real>::find(Pass pass) {
  return pick_variant<GpuKernel<Real>, S, Radius, Real>(
      pass, [](auto variant) { return &advance_on_gpu<decltype(variant), Real>; });
}

}  // namespace undertow
