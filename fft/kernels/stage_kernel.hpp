// The kernel of every stage, on every device, and its launch.
#pragma once

#include <unistd.h>

#include <algorithm>

#include "core/pack.hpp"
#include "fft/backend.hpp"
#include "fft/kernels/bins.hpp"
#include "fft/kernels/passes.hpp"
#include "fft/kernels/positions.hpp"

namespace undertow::fft {

template <class Real, int lanes, Job job, int scratch_level>
struct StageKernel {
  using Lines = Tile<Real, lanes>;

  Stage stage;
  Divisor tiles;  ///< in a plane
  Divisor planes, items;

  template <class Team>
  UNDERTOW_FFT_INLINE void operator()(Team const& team) const {
    // Teams that run together share what they read: the image's spectrum, or else the sectors of neighbouring lines.
    int const rank = team.league_rank();
    int const tile_number = job == Job::correlate ? rank / items : rank;
    int const plane_number = tile_number / tiles;
    int const first_line = (tile_number - plane_number * tiles.value) * stage.launch.rows * lanes;
    int const item = job == Job::correlate ? rank - tile_number * items.value : plane_number / planes;
    int const plane = plane_number - plane_number / planes * planes.value;

    Lines tile;
    tile.scratch = aligned_scratch(team);
    tile.thread = lanes == 1 ? team.team_rank() : 0;
    tile.threads = lanes == 1 ? team.team_size() : 1;
    tile.lines = lesser(stage.launch.rows * lanes, stage.lines - first_line);
    tile.rows = (tile.lines + lanes - 1) / lanes;
    if (tile.lines <= 0) return;

    bool const takes_all_items = job == Job::contract && stage.winners != nullptr;
    for (int i = item; i < (takes_all_items ? stage.items : item + 1); ++i) {
      locate(tile, i, plane, first_line);
      transform(team, tile);
    }
  }

 private:
  template <class Team>
  UNDERTOW_FFT_INLINE typename Lines::Value* aligned_scratch(Team const& team) const {
    constexpr std::size_t alignment = sizeof(typename Lines::Value);
    auto* const start = static_cast<char*>(team.team_scratch(scratch_level).get_shmem(stage.launch.scratch_bytes));
#ifdef __CUDA_ARCH__
    if constexpr (scratch_level == 0) __builtin_assume(__isShared(start));
#endif
    return reinterpret_cast<typename Lines::Value*>(start + -reinterpret_cast<std::uintptr_t>(start) % alignment);
  }

  static UNDERTOW_FFT_INLINE std::int64_t start_of(Side const& side, bool holds_bins, int item, int plane,
                                                   std::int64_t line) {
    return item * side.item + plane * side.plane +
           (holds_bins ? offset<std::int64_t>(side, 0, 2 * line) : offset<std::int64_t>(side, line, 0));
  }

  UNDERTOW_FFT_INLINE void locate(Lines& tile, int item, int plane, int line) const {
    std::int64_t const to = start_of(stage.to, job == Job::expand, item, plane, line);
    tile.from = static_cast<char const*>(stage.from.data) +
                start_of(stage.from, job == Job::contract, item, plane, line) * bytes(stage.from_precision);
    tile.to = static_cast<Real*>(stage.to.data) + to;
    tile.winners = job == Job::contract && stage.winners != nullptr ? stage.winners + to : nullptr;
    tile.template_number = stage.first_template + item;
    std::int64_t const row = std::int64_t{plane} * ((stage.lines + lanes - 1) / lanes) + line / lanes;
    tile.image =
        static_cast<typename Lines::Value*>(stage.image) + (job == Job::correlate ? row * stage.line.length : 0);
  }

  template <class Team>
  UNDERTOW_FFT_INLINE void transform(Team const& team, Lines const& tile) const {
    int const separate_passes = job == Job::correlate ? stage.line.passes - 1 : stage.line.passes;

    if constexpr (job == Job::contract) {
      load_bins(stage, tile);
      team.team_barrier();
    } else {
      if (!stage.in.direct) {
        load_positions(stage, tile);
        team.team_barrier();
      }
      for (int pass = stage.in.skipped; pass < separate_passes; ++pass) {
        sweep_pass<Sweep::forward>(stage, tile, pass);
        team.team_barrier();
      }
    }

    if constexpr (job == Job::correlate || job == Job::correlate_bins) {
      if constexpr (job == Job::correlate) sweep_pass<Sweep::product>(stage, tile, separate_passes);
      if constexpr (job == Job::correlate_bins) multiply_bins(stage, tile);
      if (stage.record) return;
      team.team_barrier();
    }

    if constexpr (job == Job::expand) {
      store_bins(stage, tile);
    } else {
      for (int pass = separate_passes - 1; pass >= stage.out.skipped; --pass) {
        sweep_pass<Sweep::inverse>(stage, tile, pass);
        if (pass > 0 || !stage.out.direct) team.team_barrier();
      }
      if (!stage.out.direct) {
        store_positions(stage, tile);
        team.team_barrier();
      }
    }
  }
};

/// The running maximum of a one-dimensional search, whose templates lie side by side in the lanes of one tile.
template <class Real>
struct RunningMaximum {
  Real const* outputs;
  Real* maximum;
  int* winners;
  int points, count, first_template;

  UNDERTOW_FFT_INLINE void operator()(int point) const {
    for (int i = 0; i < count; ++i) {
      keep_larger(outputs[std::int64_t{i} * points + point], first_template + i, maximum[point], winners[point]);
    }
  }
};

inline constexpr int largest_team = 256;

template <class Real, Mapping mapping>
inline constexpr int lanes_of = mapping == Mapping::vectors ? simd_bytes / sizeof(Real) : 1;

template <class Real, int lanes, Job job, int scratch_level, class Space>
void launch_kernel(Space const& space, std::string const& label, Stage const& stage, int teams) {
  // Four teams of floats on a multiprocessor leave a thread 64 registers, just enough for a butterfly of 16.
  using Bounds = Kokkos::LaunchBounds<largest_team, sizeof(Real) == 4 ? 4 : 1>;
  Kokkos::TeamPolicy<Space, Bounds> policy(space, teams, stage.launch.team_size);
  policy.set_scratch_size(scratch_level, Kokkos::PerTeam(stage.launch.scratch_bytes));
  int const tiles = std::max(1, tiles_in_plane(stage.lines, stage.launch.rows * lanes));
  // The hint sends the functor as a kernel argument; through constant memory each launch would wait for the last.
  Kokkos::parallel_for(
      label, Kokkos::Experimental::require(policy, Kokkos::Experimental::WorkItemProperty::HintLightWeight),
      StageKernel<Real, lanes, job, scratch_level>{stage, divisor(tiles), divisor(stage.planes), divisor(stage.items)});
}

template <class Real, int lanes, int level, class Space>
void launch_job(Space const& space, std::string const& label, Stage const& stage, int teams) {
  switch (stage.job) {
    case Job::expand: return launch_kernel<Real, lanes, Job::expand, level>(space, label, stage, teams);
    case Job::contract: return launch_kernel<Real, lanes, Job::contract, level>(space, label, stage, teams);
    case Job::correlate: return launch_kernel<Real, lanes, Job::correlate, level>(space, label, stage, teams);
    default: return launch_kernel<Real, lanes, Job::correlate_bins, level>(space, label, stage, teams);
  }
}

template <class Real, class Space, Mapping mapping>
void Backend<Real, Space, mapping>::launch(Space const& space, std::string const& label, Stage const& stage,
                                           int teams) {
  constexpr int lanes = lanes_of<Real, mapping>;
  if constexpr (is_gpu<Space>) {
    if (stage.launch.scratch_level == 0) return launch_job<Real, lanes, 0>(space, label, stage, teams);
  }
  launch_job<Real, lanes, 1>(space, label, stage, teams);
}

template <class Real, class Space, Mapping mapping>
void Backend<Real, Space, mapping>::keep_maximum(Space const& space, Real const* outputs, int points, int count,
                                                 int first_template, Real* maximum, int* winners) {
  static std::string const label = "undertow::fft::maximum";
  Kokkos::parallel_for(label, Kokkos::RangePolicy<Space>(space, 0, points),
                       RunningMaximum<Real>{outputs, maximum, winners, points, count, first_template});
}

template <class Space>
std::size_t last_cache_bytes([[maybe_unused]] Space const& space) {
  if constexpr (is_gpu<Space>) {
    return space.cuda_device_prop().l2CacheSize;
  } else {
    return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 1L << 20});
  }
}

template <class Real, class Space, Mapping mapping>
DeviceLimits Backend<Real, Space, mapping>::limits(Space const& space) {
  Kokkos::TeamPolicy<Space> const policy(space, 1, 1);
  int const concurrency = space.concurrency();
  int const cpu_team = mapping == Mapping::threads && concurrency % 2 == 0 ? 2 : 1;
  return {.mapping = mapping,
          .precision = precision_of<Real>,
          .lanes = lanes_of<Real, mapping>,
          .team_size = is_gpu<Space> ? largest_team : cpu_team,
          .concurrency = concurrency,
          .fast_scratch = is_gpu<Space> ? policy.scratch_size_max(0) : 0,
          .slow_scratch = policy.scratch_size_max(1),
          .cache = last_cache_bytes(space),
          .memory = available_memory(device_of<Space>)};
}

}  // namespace undertow::fft
