#include "propagators/kernels/march_plan.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

namespace undertow {
namespace {

constexpr int warp = 32;
constexpr int sector_bytes = 32;

// The model counts time in iterations of a team on a full multiprocessor, a few microseconds each.
constexpr double latency_share = 0.7;    // of an iteration, which remains when the multiprocessor is empty
constexpr double two_launches = 4;       // of kernels that do next to nothing
constexpr double bytes_in_place = 9200;  // of fields that a multiprocessor steps in two passes, in that time

/// Even cuts of an extent whose tiles need at most `most` threads and own a multiple of `granule`. A single
/// tile needs only `guard` threads more than it owns.
std::vector<MarchAxis> cuts(int extent, int halo, int most, int granule, int guard) {
  std::vector<MarchAxis> found;
  if (extent + guard <= most) found.push_back({1, extent, 0, extent + guard});
  for (int owned = granule; owned < extent && owned + 2 * halo <= most; owned += granule) {
    int const tiles = ceil_div(extent, owned);
    if (owned == granule || ceil_div(extent, owned - granule) > tiles)
      found.push_back({tiles, owned, halo, owned + 2 * halo});
  }
  return found;
}

/// Divides team scratch. False if a sheet cannot hold the tile.
bool lay_out_scratch(MarchJob const& job, MarchPlan& plan) {
  MarchAxis const& along_row = plan.axes[2];
  int const lanes = job.shape.lanes;
  int const guard_packs = ceil_div(job.radius, lanes);
  int const guard_rows = has_axis(job.scheme, 1) ? job.radius : 0;
  if (guard_packs + (plan.axes[1].threads + guard_rows) * along_row.threads > job.scratch.sheet) return false;

  for (int tile = 0; tile < along_row.tiles; ++tile) {
    int const first = std::max(along_row.start(tile), 0) * lanes;
    int const end = std::min((along_row.start(tile) + along_row.threads) * lanes, round_up(job.cells[2], lanes));
    plan.ring_width = std::max(plan.ring_width, (job.row_layer.rank(end) - job.row_layer.rank(first)) / lanes);
  }
  int next = job.scratch.sheets * job.scratch.sheet + guard_rows * along_row.threads + guard_packs;
  for (int axis = 0; axis < 3; ++axis) {
    plan.ring_start[axis] = next;
    next += job.scratch.per_ring[axis] * (axis == 2 ? plan.ring_width * plan.axes[1].threads : plan.threads());
  }
  plan.extra_start = next;
  plan.scratch_packs = next + job.scratch.per_thread * plan.threads();
  return true;
}

}  // namespace

std::optional<MarchPlan> plan_march(MarchJob const& job, GpuLimits const& limits, bool even_if_slower) {
  MarchShape const& shape = job.shape;
  // The kernel counts the bytes of a plane in an int.
  if (std::int64_t{job.cells[1] + job.radius} * (job.cells[2] + 2 * gpu_block) > 1 << 23) return std::nullopt;
  int const halo = shape.depth * (2 * job.radius - 1);
  int const sector = std::max(1, std::min(sector_bytes / job.pack_bytes, shape.threads / 16));
  double const tail = shape.scratch_rings ? 0.6 : 1.2;
  int const unit_warps = shape.teams * ceil_div(shape.threads, warp);
  auto const across_rows = cuts(job.cells[1], halo, shape.threads, 1, 0);

  std::optional<MarchPlan> best;
  double least = std::numeric_limits<double>::infinity();
  for (MarchAxis const& x : cuts(ceil_div(job.cells[2], shape.lanes), ceil_div(halo, shape.lanes), shape.threads,
                                 sector, ceil_div(job.radius, shape.lanes))) {
    for (MarchAxis const& y : across_rows) {
      MarchPlan plan{{{}, y, x}};
      if (plan.threads() > shape.threads || !lay_out_scratch(job, plan)) continue;
      // Kokkos keeps a double for each thread beside our scratch, and the driver a kilobyte for each team.
      int const bytes = plan.scratch_packs * job.pack_bytes + 8 * plan.threads() + 64;
      if (bytes > limits.scratch_per_team) continue;

      int const warps = ceil_div(plan.threads(), warp);
      int const resident = std::max(1, std::min(unit_warps / warps, limits.scratch_per_unit / (bytes + 1024)));
      std::int64_t const columns = std::int64_t{job.shots} * x.tiles * y.tiles;
      std::int64_t const wave = std::int64_t{limits.units} * resident;
      double const ragged_rows = 1 + 0.3 * static_cast<double>(sector) / x.threads;
      for (int eighths = 1; eighths <= 128; eighths += eighths < 8 ? 1 : 8) {
        int const wanted = std::clamp<std::int64_t>(wave * eighths / 8 / columns, 1, job.cells[0]);
        int const planes = ceil_div(job.cells[0], wanted);
        plan.axes[0] = {ceil_div(job.cells[0], planes), planes, halo, 1};

        std::int64_t const teams = columns * plan.axes[0].tiles;
        // A thread's pace is set mostly by latency. Tiles in the layers are slower, and the last of them runs alone.
        double const waves = static_cast<double>(teams) / static_cast<double>(wave);
        double const pace = latency_share + (1 - latency_share) * std::min(waves, 1.) * resident * warps / unit_warps;
        int const iterations = planes + (plan.axes[0].tiles == 1 ? 1 : 2) * halo + 2;
        double const time = (waves <= 1 ? 1 + tail : std::max(waves + tail, 2.)) * pace * iterations * ragged_rows;
        if (time < least) least = time, best = plan;
      }
    }
  }

  // On a small grid a march does little but warm up.
  double const bytes = 1. * job.shots * job.cells[0] * job.cells[1] * job.cells[2] * field_count(job.scheme) *
                       job.parts * job.pack_bytes / shape.lanes;
  double const in_place = two_launches + bytes / bytes_in_place / limits.units;
  return even_if_slower || least / (1 + tail) / shape.depth < in_place ? best : std::nullopt;
}

}  // namespace undertow
