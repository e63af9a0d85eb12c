// The CPU's wavefront, cut so fine that other work can come between the steps while the cells are in cache.
#pragma once

#include <vector>

#include "propagators/kernels/wavefront_plan.hpp"

namespace undertow {

/// A round takes each piece through `depth` steps before it goes on to the next.
struct PiecePlan {
  using Chain = std::vector<Tile>;  ///< the pieces of one of the wavefront's tiles, in their order

  int depth = 1;
  std::vector<std::vector<Chain>> stages;  ///< the chains of a stage are independent
};

PiecePlan plan_pieces(WavefrontJob const& job);

/// What a thread can count on. Its own cache would leave such narrow strips that a share of the last serves better.
Caches caches_for_pieces(Scheme scheme, int workers);

/// A piece as a tile whose first step is this one of the round.
inline Tile at_level(Tile const& piece, Reach const (&reach)[2], int level) {
  auto const moved = [&](Cut const(&cuts)[2], int direction) {
    return Cut{cuts[direction].at + cuts[direction].drift * level * reach[direction].lag(), cuts[direction].drift};
  };
  return {{moved(piece.low, 0), moved(piece.low, 1)}, {moved(piece.high, 0), moved(piece.high, 1)}};
}

}  // namespace undertow
