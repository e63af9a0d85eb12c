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

}  // namespace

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
    int const per_thread = tuning.points_per_thread > 0 ? tuning.points_per_thread : largest_radix;
    int const tile_points = tuning.tile_points > 0 ? tuning.tile_points : 8 * warp * largest_radix;
    // Tiles grow to fill a team, but once they span whole sectors, not at the price of an idle device.
    std::int64_t const lines = std::int64_t{stage.lines} * stage.planes * stage.items;
    bool const device_is_full = lines * length / per_thread >= limits.concurrency;
    int const least_points = std::max(2 * warp * per_thread, reads_across(stage.job) ? sector * length : 0);
    int const points = device_is_full ? tile_points : std::min(tile_points, least_points);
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
