#pragma once

namespace undertow::fft {

/// How the lines of a tile meet the hardware.
enum class Mapping {
  vectors,  ///< one thread has the tile, with a line in each lane of its vectors: for CPUs
  threads   ///< a team shares the butterflies of the tile: for GPUs
};

}  // namespace undertow::fft
