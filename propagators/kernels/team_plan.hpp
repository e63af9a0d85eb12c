// How the GPU's teams share a batch. What the compiler must know is a TeamShape; a model of the device picks the rest
// for each grid.
#pragma once

#include <optional>

#include "propagators/kernels/problem.hpp"

namespace undertow {

inline constexpr int deepest_launch = 16;
inline constexpr int march_depth = 2;

/// Of all components of E in a held tile. Each costs every thread memory, whether or not the medium has poles.
inline constexpr int most_held_pole_states = 6;

struct TeamShape {
  int threads = 0;          ///< that share the registers of a multiprocessor; 0 where teams do not pay
  int rows = 1, lanes = 1;  ///< of a patch
  int patches = 1;          ///< of a thread in a held tile
  int width = 32;           ///< the threads of a warp
};

/// The lanes of a GPU's thread, whose numbers are then as wide as one load.
constexpr int gpu_lanes(int real_bytes, Pass pass) { return 16 / real_bytes / part_count(pass); }

/// The largest tiles whose threads keep all that they need in registers. For wider stencils and numbers, the halos
/// cost as much as the tiles save.
constexpr TeamShape team_shape(Scheme scheme, int radius, int real_bytes, Pass pass) {
  int const lanes = gpu_lanes(real_bytes, pass);
  if (scheme == Scheme::em3d)
    return radius == 1 && lanes >= 2 && !is_adjoint(pass) ? TeamShape{256, 1, lanes} : TeamShape{};
  if (radius > (lanes == 4 ? 3 : lanes)) return {};
  return {pass == Pass::forward || pass == Pass::tangent ? 512 : 384, 2, lanes, 2};
}

struct GpuLimits {
  int units = 1;
  int scratch_per_team = 0;
  int cache_per_unit = 0;  ///< with the scratch
  int shared_cache = 0;
};

/// Tiles of `size` cells that overlap by two halos. The first starts `guard` cells before the grid.
struct TileAxis {
  int tiles = 1, size = 1, halo = 0, guard = 0;

  [[nodiscard]] UNDERTOW_INLINE int start(int tile) const { return tile * (size - 2 * halo) - guard; }
};

struct TeamPlan {
  TileAxis axes[3];
  int threads = 0;
  int depth = 0;  ///< the most steps in a launch
  int scratch_bytes = 0;

  [[nodiscard]] int teams_per_shot() const { return axes[0].tiles * axes[1].tiles * axes[2].tiles; }
};

struct TeamJob {
  Scheme scheme;
  int radius;
  bool adjoint;
  TeamShape shape;
  int cells[3];
  int shots, steps;
  int field_bytes, medium_bytes;  ///< of a cell
  int sector;                     ///< in cells
  int least_scratch;              ///< for each warp of a held tile, or for a whole team that marches
};

/// Nothing if no tile fits, or if two passes in place would be faster.
std::optional<TeamPlan> plan_teams(TeamJob const& job, GpuLimits const& limits, bool even_if_slower);

struct InPlaceJob {
  int shots, steps;
  double cells, field_bytes;  ///< of a shot
  int cells_per_unit;         ///< that a multiprocessor works on at once
};

/// How many shots a stream takes through two passes in place together. Fewer than all use two streams.
int shots_in_group(InPlaceJob const& job, GpuLimits const& limits);

}  // namespace undertow
