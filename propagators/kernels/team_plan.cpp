#include "propagators/kernels/team_plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace undertow {
namespace {

// Times are in cycles of a multiprocessor, as measured on an H100.
constexpr double launch_time = 7000;
constexpr double bytes_per_cycle = 10;  // a multiprocessor's share of the memory's bandwidth

struct Choice {
  std::optional<TeamPlan> plan;
  double time = std::numeric_limits<double>::infinity();  ///< of a step

  void consider(TeamPlan const& other, double other_time) {
    if (other_time < time) plan = other, time = other_time;
  }
};

/// No tiles if the halos leave nothing between them.
TileAxis cut(int cells, int size, int halo, int guard = 0) {
  if (cells + 2 * guard <= size) return {1, size, 0, guard};
  return {size > 2 * halo ? ceil_div(cells + 2 * guard - 2 * halo, size - 2 * halo) : 0, size, halo, guard};
}

/// Tiles along a row that own whole sectors. The first starts before the grid, and the last ends beyond it.
TileAxis cut_in_sectors(TeamJob const& job, int threads, int depth) {
  int const unit = std::max(job.shape.lanes, job.sector / 2);
  int const halo = round_up(depth * (2 * job.radius - 1), unit);
  return cut(job.cells[2], threads * job.shape.lanes, halo, unit + (halo - unit) % job.sector);
}

/// For a whole warp, whose ends need no guard. Sectors are given up only to save a tile.
TileAxis cut_in_warps(TeamJob const& job, int depth) {
  int const lanes = job.shape.lanes;
  TileAxis const aligned = cut_in_sectors(job, job.shape.width, depth);
  TileAxis const tight = cut(job.cells[2], job.shape.width * lanes, round_up(depth * (2 * job.radius - 1), lanes));
  return aligned.tiles == 0 || tight.tiles < 0.98 * aligned.tiles ? tight : aligned;
}

/// With several shots, a second stream fills the last wave of a launch.
double teams_per_unit(TeamJob const& job, GpuLimits const& limits, TeamPlan const& plan) {
  double const waves = 1. * job.shots * plan.axes[0].tiles * plan.axes[1].tiles * plan.axes[2].tiles / limits.units;
  return waves <= 1 ? 1 : job.shots > 1 ? waves + 0.3 : std::ceil(waves);
}

Choice hold_tiles(TeamJob const& job, GpuLimits const& limits) {
  constexpr double start_latency = 5000, step_latency = 1800, tile_bytes_per_cycle = 17;
  constexpr double in_layers = 1.5;  // the slowest tile's step against the mean
  TeamShape const& shape = job.shape;
  int const height = shape.rows * shape.patches;
  double const warp_cells = height * shape.width * shape.lanes;
  double const warp_step = warp_cells * job.field_bytes * (6 + 5 * job.radius) / (job.adjoint ? 400 : 1000);
  double const warp_start = warp_cells * (1.5 * job.field_bytes + job.medium_bytes) / tile_bytes_per_cycle;
  Choice best;
  for (int warps = 1; warps * shape.width <= shape.threads; ++warps) {
    // Kokkos keeps a double for each thread beside our scratch. The coefficients must stay in the rest of the cache.
    int const scratch = limits.scratch_per_team - 8 * warps * shape.width - 64;
    if (warps * job.least_scratch > scratch) break;
    if (warps > shape.threads / shape.width / 2 &&
        warps * warp_cells * job.medium_bytes > 0.9 * (limits.cache_per_unit - scratch))
      break;
    int const resident = std::min(2, shape.threads / shape.width / warps);
    for (int depth = 1; depth <= std::min(deepest_launch, job.steps); ++depth) {
      // A deeper launch that saves none only has wider halos.
      if (depth > 1 && ceil_div(job.steps, depth) == ceil_div(job.steps, depth - 1)) continue;
      TeamPlan const plan{
          {cut(job.cells[0], warps * height, depth * (2 * job.radius - 1)), {}, cut_in_warps(job, depth)},
          warps * shape.width,
          depth,
          scratch};
      if (plan.axes[0].tiles == 0 || plan.axes[2].tiles == 0) break;
      double const teams = teams_per_unit(job, limits, plan);
      double const steps = depth * (teams > 1 ? 1 : in_layers);
      double const in_grid = std::min(1., (job.cells[0] + 2. * plan.axes[0].halo * (plan.axes[0].tiles - 1)) /
                                              plan.axes[0].tiles / plan.axes[0].size);
      double const working = teams * warps * (in_grid * warp_start + steps * warp_step);
      double const waiting = std::max(teams / resident, 1.) * (start_latency + steps * step_latency);
      best.consider(plan,
                    (working + waiting + (teams > 1 ? 0 : launch_time / 2)) * ceil_div(job.steps, depth) / job.steps);
    }
  }
  return best;
}

Choice march_tiles(TeamJob const& job, GpuLimits const& limits) {
  constexpr double plane_latency = 2000, plane_bytes_per_cycle = 20;
  constexpr double drift_planes = 300;  // over which neighbours fall out of step, and lose each other's halos in cache
  TeamShape const& shape = job.shape;
  Choice best;
  for (int width = shape.width; width >= shape.width / 4; width /= 2) {
    for (int threads = shape.threads; threads >= shape.threads / 2; threads /= 2) {
      TeamPlan plan{{{}, cut(job.cells[1], threads / width, march_depth), cut_in_sectors(job, width, march_depth)},
                    threads,
                    march_depth,
                    job.least_scratch};
      if (plan.axes[1].tiles == 0 || plan.axes[2].tiles == 0) continue;
      double const cells = plan.axes[1].size * (plan.axes[2].size + 1. * job.sector);
      double const plane_work = cells * (2 * job.field_bytes + job.medium_bytes) / plane_bytes_per_cycle;
      // Two teams hide each other's waits, which pays for their wider halos unless coefficients add to the traffic.
      double const overlapping = threads < shape.threads && 3 * job.medium_bytes < job.field_bytes ? 0.85 : 1;
      for (int chunks = 1; chunks <= job.cells[0]; chunks += 1 + chunks / 16) {
        plan.axes[0] =
            cut(job.cells[0], ceil_div(job.cells[0] - 2 * march_depth, chunks) + 2 * march_depth, march_depth);
        if (plan.axes[0].tiles == 0) break;
        double const teams = teams_per_unit(job, limits, plan), planes = plan.axes[0].size;
        double const plane = teams * plane_work * (1 + planes / drift_planes) +
                             std::max(teams * threads / shape.threads, 1.) * plane_latency;
        best.consider(plan, (launch_time + planes * plane * overlapping) / march_depth);
      }
    }
  }
  return best;
}

}  // namespace

std::optional<TeamPlan> plan_teams(TeamJob const& job, GpuLimits const& limits, bool even_if_slower) {
  Choice const teams = has_axis(job.scheme, 1) ? march_tiles(job, limits) : hold_tiles(job, limits);
  double const cells = 1. * job.shots * job.cells[0] * job.cells[1] * job.cells[2];
  double const cell_bytes = ((job.adjoint ? 5.5 : 3.5) * job.field_bytes + 1. * job.medium_bytes / job.shots);
  double const in_place = 2 * launch_time + cells * cell_bytes / bytes_per_cycle / limits.units;
  return even_if_slower || teams.time < in_place ? teams.plan : std::nullopt;
}

int shots_in_group(InPlaceJob const& job, GpuLimits const& limits) {
  constexpr int least_steps = 8;  // for the streams' two meetings
  double const waves_each = job.cells / job.cells_per_unit / limits.units;
  int const half = ceil_div(job.shots, 2);
  if (job.steps < least_steps || half * waves_each < 2) return job.shots;
  // Each half of the shared cache keeps its own copy of what its multiprocessors read.
  int const fitting = static_cast<int>(std::min<double>(limits.shared_cache / 4. / job.field_bytes, half));
  return fitting * waves_each < 2 ? half : ceil_div(half, ceil_div(half, fitting));
}

}  // namespace undertow
