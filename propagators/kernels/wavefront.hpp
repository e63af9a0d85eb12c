// The CPU's schedule. A thread sweeps a tile in place, with the steps of a round trailing each other by a few
// planes, so that a cell comes from memory once a round. It knows no physics.
#pragma once

#include <algorithm>

#include "propagators/kernels/in_place.hpp"
#include "propagators/kernels/wavefront_plan.hpp"

namespace undertow {

template <class Real>
inline constexpr int cpu_block = simd_bytes / sizeof(Real);

template <class K>
class Wavefront {
 public:
  using Real = typename K::Real;

  static void sweep(Problem<Real> const& problem, Sweep const& work) {
    Tile const& tile = work.tile;
    int const last = work.steps - 1;
    Step steps[deepest_round];
    for (int level = 0; level < work.steps; ++level) steps[level] = problem.step(work.first + level);
    auto const end_of = [&](int direction) {
      // In the frame that moves with the steps.
      return tile.high[direction].position(reach[direction], last, true) + work.steps * reach[direction].lag();
    };
    for (int strip = tile.low[1].at; strip < end_of(1); strip += work.strip) {
      for (int front = tile.low[0].at; front < end_of(0); ++front) {
        for (int level = 0; level < work.steps; ++level) {
          half_step<false>(problem, work, steps[level], level, front, strip);
          half_step<true>(problem, work, steps[level], level, front, strip);
        }
      }
    }
  }

 private:
  static constexpr int block = cpu_block<Real>;
  static constexpr Reach reach[2] = {reach_along(0, K::scheme, K::radius, block),
                                     reach_along(1, K::scheme, K::radius, block)};

  template <bool Electric>
  static void half_step(Problem<Real> const& problem, Sweep const& work, Step const& step, int level, int front, int strip) {
    auto const position = [&](Cut cut, int direction) { return cut.position(reach[direction], level, Electric); };
    int const k = position({front, -1}, 0);
    if (k < position(work.tile.low[0], 0) || k >= position(work.tile.high[0], 0)) return;
    int const begin = std::max(position({strip, -1}, 1), position(work.tile.low[1], 1));
    int const end = std::min(position({strip + work.strip, -1}, 1), position(work.tile.high[1], 1));
    if constexpr (has_axis(K::scheme, 1)) {
      int const blocks = ceil_div(problem.cells[2], block);
      for (int y = begin; y < end; ++y) update_row<Electric>(problem, work.shot, k, y, step, 0, blocks);
    } else if (begin < end) {
      update_row<Electric>(problem, work.shot, k, 0, step, begin, end);
    }
  }

  template <bool Electric>
  [[gnu::flatten, gnu::noinline]] static void update_row(Problem<Real> const& __restrict problem, int shot, int k,
                                                         int y, Step const& step, int begin, int end) {
    Row<K, block> const row(problem, shot, k, y, step);
    bool const in_layer = row.in_layer[0] || row.in_layer[1];
    int const plain_begin = problem.layers[2].low_end / block;
    int const plain_end = in_layer ? 0 : std::min(std::min(problem.layers[2].high_begin, problem.cells[2]) / block, end);
    int const* const taps = problem.first_taps + row.block;
    for (int i = begin; i < end; ++i) {
      if (i >= plain_begin) {
        for (; i < plain_end && !((Electric || K::tabulated) && taps[i] != 0); ++i) {
          InPlace<K, block, block, Electric, true>{problem, row, i, 0}.advance();
        }
        if (i == end) return;
      }
      InPlace<K, block, block, Electric, false>{problem, row, i, 0}.advance();
    }
  }
};

}  // namespace undertow
