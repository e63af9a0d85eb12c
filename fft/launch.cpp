#include "fft/launch.hpp"

#include <algorithm>
#include <bit>

#include "core/error.hpp"

namespace undertow::fft {
namespace {

constexpr int warp = 32;
constexpr int largest_radix = 16;
/// Complex numbers that shared memory serves in one cycle, and that make a sector of global memory.
constexpr int banks = 16;
constexpr int sector = 4;

bool reads_across(Job job) { return job == Job::expand || job == Job::contract; }

/// Bins move with neighbouring threads on neighbouring rows. This pitch gives each of them a bank of its own.
int pitch_for(Stage const& stage, int rows) {
  int pitch = stage.line.slots;
  if (rows == 1 || !reads_across(stage.job)) return pitch;
  int const wanted = std::max(1, banks / rows) * (stage.line.pass[0].slot_stride | 1) % banks;
  while (pitch % banks != wanted) ++pitch;
  return pitch;
}

/// A launch too small to fill a GPU lasts as long as one thread does, so its threads should have little to do.
int points_per_thread(std::int64_t points, DeviceLimits const& limits) {
  if (points <= limits.concurrency / 2) return largest_radix / 4;
  return points <= std::int64_t{3} * limits.concurrency ? largest_radix / 2 : largest_radix;
}

/// Four warps make a team, unless it takes more lines to use whole sectors.
int tile_points(Stage const& stage, int per_thread, DeviceLimits const& limits) {
  int const whole_sectors = reads_across(stage.job) && per_thread > largest_radix / 4 ? sector * stage.line.length : 0;
  return std::max(4 * warp * per_thread, std::min(whole_sectors, per_thread * limits.team_size));
}

}  // namespace

Tuning tune(Spec const& spec, DeviceLimits const& limits) {
  bool const is_cpu = limits.mapping == Mapping::vectors;

  Tuning tuning = spec.tuning;
  // A GPU's tile holds few of a plane's long lines, and short blocks let it use more of what it fetches.
  if (tuning.block == 0) tuning.block = !is_cpu && spec.size.size() == 2 ? 8 : 16;
  tuning.block = std::max(tuning.block, limits.lanes);
  // A CPU does best within its cores' own caches. A GPU needs long launches more than it needs its cache.
  std::size_t const own_caches = std::min(limits.cache / 4, std::size_t{1 << 20} * limits.concurrency);
  if (tuning.group_bytes == 0) tuning.group_bytes = is_cpu ? own_caches : 8 * limits.cache;
  return tuning;
}

Launch plan_launch(Stage const& stage, DeviceLimits const& limits, Tuning const& tuning) {
  int const slot_bytes = 2 * bytes(limits.precision) * limits.lanes;
  // One more slot leaves room to align the first.
  auto const scratch_bytes = [&](int rows) { return (rows * pitch_for(stage, rows) + 1) * slot_bytes; };
  int const level = scratch_bytes(1) <= limits.fast_scratch ? 0 : 1;
  int const capacity = level == 0 ? limits.fast_scratch : limits.slow_scratch;
  require(scratch_bytes(1) <= capacity, "a line of ", stage.line.length, " points needs ", scratch_bytes(1),
          " bytes of team scratch, and this device offers ", capacity);

  int rows = 1;
  int team_size = 1;
  if (limits.mapping == Mapping::threads) {
    int const length = stage.line.length;
    std::int64_t const all_points = std::int64_t{length} * stage.lines * stage.planes * stage.items;
    int const per_thread =
        tuning.points_per_thread > 0 ? tuning.points_per_thread : points_per_thread(all_points, limits);
    int const points = tuning.tile_points > 0 ? tuning.tile_points : tile_points(stage, per_thread, limits);
    // A thread keeps to one row when it moves bins, so the rows must divide the team.
    int const most_rows = std::min({warp, limits.team_size, stage.lines, points / length});
    while (2 * rows <= most_rows && scratch_bytes(2 * rows) <= capacity) rows *= 2;
    int const warps = (rows * length + warp * per_thread - 1) / (warp * per_thread);
    team_size = std::min(warps * warp, limits.team_size);
  }
  return {.rows = rows,
          .row_shift = std::countr_zero(static_cast<unsigned>(rows)),
          .pitch = pitch_for(stage, rows),
          .team_size = team_size,
          .scratch_level = level,
          .scratch_bytes = scratch_bytes(rows)};
}

}  // namespace undertow::fft
