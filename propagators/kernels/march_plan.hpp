// The tiles of the GPU's march. What must be known to the compiler is a MarchShape; a model of the device picks
// the rest for each grid.
#pragma once

#include <optional>

#include "propagators/kernels/problem.hpp"

namespace undertow {

inline constexpr int gpu_block = 32;

/// The widest pack on a GPU, and so the step in which layers along axis 2 are measured.
inline constexpr int gpu_granule = 4;

struct MarchShape {
  int depth = 0;  ///< steps in a launch; 0 where marching does not pay
  int lanes = 1;  ///< cells of a thread
  int threads = 0;
  int teams = 1;  ///< that must fit one multiprocessor, which limits the registers of a thread

  /// CPML memories and sums wait for the next step in team scratch, and not in registers.
  bool scratch_rings = false;
};

/// Registers set these limits: a deeper march moves fewer bytes, but keeps more planes and has a wider halo.
constexpr MarchShape march_shape(Scheme scheme, int radius, int real_bytes, Pass pass) {
  int const words = real_bytes / 4 * medium_part_count(pass);
  bool const adjoint = is_adjoint(pass);
  if (scheme == Scheme::em3d) {
    if (radius == 1 && words == 1) return {adjoint ? 1 : 2, 2, 384, 1};
    if (radius == 1 && words == 2) return {1, 1, 512, 1};
    if (radius == 2 && words == 1) return {1, 1, 512, 1};
    return {};
  }
  if (words == 1) {
    constexpr int depths[4] = {4, 3, 2, 1};
    return {depths[radius - 1], radius == 1 ? 2 : 1, 160, 3, true};
  }
  if (words == 2) return {radius == 1 ? 3 : radius == 2 ? 2 : 1, 1, 128, 3, true};
  return radius <= 2 ? MarchShape{3 - radius, 1, 128, 2, true} : MarchShape{};
}

/// The amounts of team scratch that a variant needs, in packs.
struct MarchScratch {
  int sheet = 0;  ///< the room of one sheet, through which a team's threads show each other one plane
  int sheets = 0;
  int per_ring[3] = {};  ///< for a thread that keeps the memories of each axis
  int per_thread = 0;    ///< for its sums or poles
  int pack_bytes = 0;
};

struct GpuLimits {
  int units = 1;
  int scratch_per_team = 0, scratch_per_unit = 0;
};

/// Tile i owns `owned` packs, rows or planes from i * owned, and starts a halo earlier.
struct MarchAxis {
  int tiles = 1, owned = 1, halo = 0;
  int threads = 1;

  [[nodiscard]] UNDERTOW_INLINE int start(int tile) const { return tile * owned > halo ? tile * owned - halo : 0; }
};

struct MarchPlan {
  MarchAxis axes[3];
  int pitch = 1;           ///< of the rows of a sheet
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
};

/// Nothing if no tile fits.
std::optional<MarchPlan> plan_march(MarchJob const& job, GpuLimits const& limits);

}  // namespace undertow
