// Launch parameters, as they follow from a device's limits.
#pragma once

#include <cstddef>

#include "fft/mapping.hpp"
#include "fft/stage.hpp"

namespace undertow::fft {

struct DeviceLimits {
  Mapping mapping;
  Precision precision;
  int lanes;
  int team_size;       ///< the largest that the kernels allow
  int concurrency;     ///< threads that the device keeps in flight
  int fast_scratch;    ///< bytes for a team at level 0
  int slow_scratch;    ///< and at level 1
  std::size_t cache;   ///< bytes of the last level
  std::size_t memory;  ///< bytes that can be allocated
};

Launch plan_launch(Stage const& stage, DeviceLimits const& limits, Tuning const& tuning);

/// The Spec's tuning, with the choices that hold for the whole plan filled in.
Tuning tune(Spec const& spec, DeviceLimits const& limits);

/// The number of tiles that cover one plane.
constexpr int tiles_in_plane(int lines, int lines_in_tile) { return (lines + lines_in_tile - 1) / lines_in_tile; }

/// A team that keeps a running maximum takes every item in turn, so that no two teams write to the same place.
constexpr int league_size(Stage const& stage, int lanes) {
  return tiles_in_plane(stage.lines, stage.launch.rows * lanes) * stage.planes *
         (stage.winners != nullptr ? 1 : stage.items);
}

}  // namespace undertow::fft
