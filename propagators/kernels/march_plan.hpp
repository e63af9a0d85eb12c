// The tiles of the GPU's march. What must be known to the compiler is a MarchShape; a model of the device picks
// the rest for each grid.
#pragma once

#include <optional>

#include "propagators/kernels/problem.hpp"

namespace undertow {

struct MarchShape {
  int depth = 0;  ///< steps in a launch; 0 where marching does not pay
  int lanes = 1;  ///< cells of a thread
  int threads = 0;
  int teams = 1;  ///< that must fit one multiprocessor, which limits the registers of a thread

  /// CPML memories and sums wait for the next step in team scratch, and not in registers.
  bool scratch_rings = false;
};

/// A deeper march moves fewer bytes, but keeps more planes in registers and has a wider halo. These were the fastest
/// on an H100; for wider stencils and numbers, two passes in place were as fast.
constexpr MarchShape march_shape(Scheme scheme, int radius, int real_bytes, Pass pass) {
  int const words = real_bytes / 4 * medium_part_count(pass);
  bool const adjoint = is_adjoint(pass);
  int const lanes = words == 1 ? 2 : 1;
  if (scheme == Scheme::em3d)
    return radius == 1 && words <= 2 && !adjoint ? MarchShape{2, lanes, 384, 1} : MarchShape{};

  int const threads = adjoint || words > 2 ? 128 : 160;
  if (radius == 1) return {words <= 2 ? 4 : 2, lanes, threads, 3, true};
  if (radius == 2 && words <= 2) return {2, lanes, threads, 3, true};
  return radius == 3 && words == 1 ? MarchShape{2, 1, threads, 3, true} : MarchShape{};
}

/// The amounts of team scratch that a variant needs, in packs.
struct MarchScratch {
  int sheet = 0;  ///< the room of one sheet, through which a team's threads show each other one plane
  int sheets = 0;
  int per_ring[3] = {};  ///< for a thread that keeps the memories of each axis
  int per_thread = 0;    ///< for its sums or poles
};

struct GpuLimits {
  int units = 1;
  int scratch_per_team = 0, scratch_per_unit = 0;
};

/// Tile i owns `owned` packs, rows or planes from i * owned, and starts a halo earlier. The rows of a sheet
/// follow each other without a gap, so each ends in threads that are in the halo or beyond the grid.
struct MarchAxis {
  int tiles = 1, owned = 1, halo = 0;
  int threads = 1;

  [[nodiscard]] UNDERTOW_INLINE int start(int tile) const { return tile * owned - halo; }
};

struct MarchPlan {
  MarchAxis axes[3];
  int ring_width = 0;      ///< the most threads of a tile's row that lie in the layers of axis 2
  int ring_start[3] = {};  ///< in packs from the start of scratch
  int extra_start = 0, scratch_packs = 0;

  [[nodiscard]] int teams_per_shot() const { return axes[0].tiles * axes[1].tiles * axes[2].tiles; }
  [[nodiscard]] UNDERTOW_INLINE int threads() const { return axes[1].threads * axes[2].threads; }
};

struct MarchJob {
  Scheme scheme;
  int radius;
  MarchShape shape;
  MarchScratch scratch;
  int cells[3];
  int shots;
  Layer row_layer;
  int parts, pack_bytes;
};

/// Nothing if no tile fits, or if two passes in place would be faster.
std::optional<MarchPlan> plan_march(MarchJob const& job, GpuLimits const& limits, bool even_if_slower);

}  // namespace undertow
