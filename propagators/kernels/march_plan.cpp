#include "propagators/kernels/march_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

namespace undertow {
namespace {

constexpr int warp = 32;
constexpr int sector_bytes = 32;

/// The share of its warps below which a multiprocessor waits on latency, and gets no faster with less to do.
constexpr double saturation = 0.6;

/// Even cuts of an extent whose tiles need at most `most` threads and own a multiple of `granule`.
std::vector<MarchAxis> cuts(int extent, int halo, int most, int granule) {
  std::vector<MarchAxis> found;
  if (extent <= most) found.push_back({1, extent, 0, extent});
  for (int owned = granule; owned < extent && owned + halo <= most; owned += granule) {
    int const tiles = ceil_div(extent, owned);
    int const threads = std::min(extent, owned + (tiles == 2 ? 1 : 2) * halo);
    bool const is_even = owned == granule || ceil_div(extent, owned - granule) > tiles;
    if (is_even && threads <= most) found.push_back({tiles, owned, halo, threads});
  }
  return found;
}

/// Divides team scratch. False if a sheet cannot hold the tile.
bool lay_out_scratch(MarchJob const& job, MarchPlan& plan) {
  MarchAxis const& along_row = plan.axes[2];
  int const lanes = job.shape.lanes;
  int const guard_packs = ceil_div(job.radius, lanes);
  int const guard_rows = has_axis(job.scheme, 1) ? job.radius : 0;
  plan.pitch = along_row.threads + guard_packs;
  if (guard_packs + (plan.axes[1].threads + guard_rows) * plan.pitch > job.scratch.sheet) return false;

  for (int tile = 0; tile < along_row.tiles; ++tile) {
    int const first = along_row.start(tile) * lanes;
    int const end = std::min(first + along_row.threads * lanes, round_up(job.cells[2], lanes));
    plan.ring_width = std::max(plan.ring_width, (job.row_layer.rank(end) - job.row_layer.rank(first)) / lanes);
  }
  int next = job.scratch.sheets * job.scratch.sheet + guard_rows * plan.pitch + guard_packs;
  for (int axis = 0; axis < 3; ++axis) {
    plan.ring_start[axis] = next;
    next += job.scratch.per_ring[axis] * (axis == 2 ? plan.ring_width * plan.axes[1].threads : plan.threads());
  }
  plan.extra_start = next;
  plan.scratch_packs = next + job.scratch.per_thread * plan.threads();
  return true;
}

}  // namespace

std::optional<MarchPlan> plan_march(MarchJob const& job, GpuLimits const& limits) {
  MarchShape const& shape = job.shape;
  int const halo = shape.depth * (2 * job.radius - 1);
  int const sector = std::max(1, std::min(sector_bytes / job.scratch.pack_bytes, shape.threads / 16));
  int const unit_warps = shape.teams * ceil_div(shape.threads, warp);
  auto const across_rows = cuts(job.cells[1], halo, shape.threads, 1);

  std::optional<MarchPlan> best;
  double least = std::numeric_limits<double>::infinity();
  for (MarchAxis const& x : cuts(ceil_div(job.cells[2], shape.lanes), ceil_div(halo, shape.lanes), shape.threads, sector)) {
    for (MarchAxis const& y : across_rows) {
      MarchPlan plan{{{}, y, x}};
      if (plan.threads() > shape.threads || !lay_out_scratch(job, plan)) continue;
      // Kokkos keeps a double for each thread beside our scratch, and the driver a kilobyte for each team.
      int const bytes = plan.scratch_packs * job.scratch.pack_bytes + 8 * plan.threads() + 64;
      if (bytes > limits.scratch_per_team) continue;

      int const warps = ceil_div(plan.threads(), warp);
      int const resident = std::max(1, std::min(unit_warps / warps, limits.scratch_per_unit / (bytes + 1024)));
      std::int64_t const columns = std::int64_t{job.shots} * x.tiles * y.tiles;
      std::int64_t const wave = std::int64_t{limits.units} * resident;
      double const ragged_rows = 1 + static_cast<double>(sector) / x.threads;
      for (int eighths = 1; eighths <= 64; eighths += eighths < 8 ? 1 : 8) {
        int const wanted = std::clamp<std::int64_t>(wave * eighths / 8 / columns, 1, job.cells[0]);
        int const planes = ceil_div(job.cells[0], wanted);
        plan.axes[0] = {ceil_div(job.cells[0], planes), planes, halo, 1};

        std::int64_t const teams = columns * plan.axes[0].tiles;
        auto const load = [&](std::int64_t count) {
          auto const busiest = static_cast<double>(ceil_div<std::int64_t>(count, limits.units) * warps);
          return count == 0 ? 0 : std::max(busiest, saturation * unit_warps) + 0.1 * busiest;
        };
        std::int64_t const full_waves = teams / wave;
        int const iterations = planes + (plan.axes[0].tiles == 1 ? 1 : 2) * halo + 2;
        double const time = (static_cast<double>(full_waves) * load(wave) + load(teams % wave)) * iterations * ragged_rows;
        if (time < least) least = time, best = plan;
      }
    }
  }
  return best;
}

}  // namespace undertow
