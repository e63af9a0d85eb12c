// How the CPU's threads share a batch. A round of several steps cuts each shot into bands that shrink from step to
// step, and then fills the gaps between them; no cell is computed twice. docs/method.md has a picture.
#pragma once

#include <cstddef>
#include <vector>

#include "propagators/kernels/problem.hpp"

namespace undertow {

inline constexpr int deepest_round = 16;

/// How far the half steps look along an axis, in its units: H looks `near` back and `far` ahead, E the reverse.
struct Reach {
  int near, far;

  [[nodiscard]] constexpr int lag() const { return near + far; }
};

/// The two axes that are cut: axis 0, and across it the rows of a 3D grid or the blocks of a 2D one.
constexpr Reach reach_along(int direction, Scheme scheme, int radius, int block) {
  int const unit = direction == 0 || has_axis(scheme, 1) ? 1 : block;
  return {ceil_div(radius - 1, unit), ceil_div(radius, unit)};
}

/// The planes that a step takes before the next follows. A 2D plane is one row, and those that follow each other share
/// operands in the nearest cache.
constexpr int front_planes(Scheme scheme) { return has_axis(scheme, 1) ? 1 : 8; }

/// A border between tiles. It drifts with each half step, so that the side that goes first never needs the other.
struct Cut {
  int at = 0;
  int drift = 0;  ///< -1, +1, or 0 at the edge of the grid

  [[nodiscard]] constexpr int position(Reach reach, int level, bool electric) const {
    return at + drift * (level * reach.lag() + (electric ? reach.lag() : drift < 0 ? reach.far : reach.near));
  }
};

struct Tile {
  Cut low[2], high[2];
};

/// One thread's work: `steps` steps, from step `first` of the run, on a tile of a shot, in strips that fit the cache.
struct Sweep {
  Tile tile;
  int shot, first, steps, strip, planes;
  bool fits_cache;
};

/// The bytes that a thread can count on: in its core's cache, and in that with its part of the shared one.
struct Caches {
  std::size_t own, shared;
};

struct WavefrontJob {
  int extent[2];
  Reach reach[2];
  std::size_t unit_bytes;  ///< of one row or block, with everything that a step touches
  int shots, steps, workers;
  int planes;  ///< of a front
  Caches caches;
};

struct WavefrontPlan {
  int depth = 1;  ///< steps in a round
  int strip = 1;
  int planes = 1;
  bool fits_cache = false;  ///< a thread's whole tile does

  /// The tiles of a stage are independent. With one stage, the shots are whole and need not wait for each other.
  std::vector<std::vector<Tile>> stages;
};

WavefrontPlan plan_wavefront(WavefrontJob const& job);

Caches caches_per_core(Scheme scheme);

}  // namespace undertow
