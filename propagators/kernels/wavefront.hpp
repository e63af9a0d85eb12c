// The CPU's schedule. A thread sweeps a tile in place, with the steps of a round trailing each other by a few
// planes, so that a cell comes from memory once a round. It knows no physics.
#pragma once

#include <algorithm>

#include "propagators/kernels/in_place.hpp"
#include "propagators/kernels/prefetcher.hpp"
#include "propagators/kernels/wavefront_plan.hpp"

namespace undertow {

template <class K>
class Wavefront {
 public:
  using Real = typename K::Real;

  static void sweep(Problem<Real> const& problem, Sweep const& work) {
    Tile const& tile = work.tile;
    Box stirred = problem.stirred(work.shot, work.first, work.steps, K::lag);
    if (is_empty(stirred)) return;
    stirred.low[2] /= block;
    stirred.high[2] = ceil_div(stirred.high[2], block);
    Step steps[deepest_round];
    for (int level = 0; level < work.steps; ++level) steps[level] = problem.step(work.first + level);
    auto const end_of = [&](int direction) {
      // In the frame that moves with the steps.
      return tile.high[direction].position(reach[direction], work.steps - 1, true) +
             work.steps * reach[direction].lag();
    };
    int const last_front = std::min(end_of(0), stirred.high[0] + work.steps * reach[0].lag());
    for (int strip = tile.low[1].at; strip < end_of(1); strip += work.strip) {
      if (strip + work.strip <= stirred.low[across] || strip - work.steps * reach[1].lag() >= stirred.high[across])
        continue;
      for (int front = std::max(tile.low[0].at, stirred.low[0]); front < last_front; ++front) {
        Prefetcher ahead = next_plane(problem, work, front + 1, strip);
        for (int level = 0; level < work.steps; ++level)
          step(problem, work, stirred, steps[level], level, front, strip, ahead);
      }
    }
  }

 private:
  static constexpr bool is_3d = has_axis(K::scheme, 1);
  static constexpr int across = is_3d ? 1 : 2;
  static constexpr int block = simd_bytes / sizeof(Real);
  static constexpr Reach reach[2] = {reach_along(0, K::scheme, K::radius, block),
                                     reach_along(1, K::scheme, K::radius, block)};

  /// The rows or blocks of plane k that half a step updates.
  struct Span {
    int k, begin, end;
  };

  static Span span_of(Sweep const& work, Box const& stirred, int level, bool electric, int front, int strip) {
    auto const position = [&](Cut cut, int direction) { return cut.position(reach[direction], level, electric); };
    int const k = position({front, -1}, 0);
    int const begin = std::max({position({strip, -1}, 1), position(work.tile.low[1], 1), stirred.low[across]});
    int const end =
        std::min({position({strip + work.strip, -1}, 1), position(work.tile.high[1], 1), stirred.high[across]});
    return {k, begin,
            k >= std::max(position(work.tile.low[0], 0), stirred.low[0]) &&
                    k < std::min(position(work.tile.high[0], 0), stirred.high[0])
                ? end
                : begin};
  }

  /// Along axis 2, `stirred` counts blocks.
  static void step(Problem<Real> const& problem, Sweep const& work, Box const& stirred, Step const& now, int level,
                   int front, int strip, Prefetcher& ahead) {
    Span const h = span_of(work, stirred, level, false, front, strip);
    Span const e = span_of(work, stirred, level, true, front, strip);
    if constexpr (is_3d) {
      // Row by row, so that E finds H in the nearest cache.
      int const first = stirred.low[2], end = stirred.high[2];
      int const behind = reach[1].near;
      for (int y = std::min(h.begin, e.begin + behind); y < std::max(h.end, e.end + behind); ++y) {
        ahead.advance();
        if (y >= h.begin && y < h.end) update_row<false>(problem, work.shot, h.k, y, now, first, end);
        if (y - behind >= e.begin && y - behind < e.end)
          update_row<true>(problem, work.shot, e.k, y - behind, now, first, end);
      }
    } else {
      ahead.advance();
      if (h.begin < h.end) update_row<false>(problem, work.shot, h.k, 0, now, h.begin, h.end);
      ahead.advance();
      if (e.begin < e.end) update_row<true>(problem, work.shot, e.k, 0, now, e.begin, e.end);
    }
  }

  /// The part of plane k that the strip will need, to be fetched while the planes before it are computed.
  static Prefetcher next_plane(Problem<Real> const& problem, Sweep const& work, int k, int strip) {
    int const extent = is_3d ? problem.cells[1] : ceil_div(problem.cells[2], block);
    int const slant = work.steps * reach[1].lag();
    int const begin = std::max({strip - slant, work.tile.low[1].position(reach[1], 0, false) - slant, 0});
    int const end = std::min({strip + work.strip, work.tile.high[1].at + slant, extent});
    Prefetcher ahead;
    if (work.fits_cache || k >= problem.cells[0] || begin >= end) return ahead;

    auto const add = [&](auto const* array, Layout const& layout, int shot, int plane, int from, int to,
                         std::size_t block_size) {
      int const unit = is_3d ? layout.row : 1;
      ahead.add(array + (layout.block(shot, plane, 0) + from * unit) * block_size, (to - from) * unit * block_size);
    };
    using RowOf = Row<K, block>;
    using MediumSample = Sample<K, block, block, true>;
    State<Real> const& state = problem.state;
    Layout const* const layouts = problem.memory_layouts;
    Layer const* const layers = problem.layers;
    add(state.fields, problem.layout, work.shot, k, begin, end, RowOf::field_size);
    add(MediumSample::address(problem.medium, 0, 0), problem.layout, problem.medium.per_shot ? work.shot : 0, k, begin,
        end, MediumSample::block_size);
    add(problem.first_taps, problem.layout, work.shot, k, begin, end, 1);
    if (K::adjoint) add(state.sums, problem.layout, work.shot, k, begin, end, sum_items * K::parts * block);
    if (K::tabulated)
      add(state.poles, problem.layout, work.shot, k, begin, end,
          electric_count(K::scheme) * problem.medium.pole_states() * block);
    if (layers[0].contains(k))
      add(state.memories[0], layouts[0], work.shot, layers[0].rank(k), begin, end, RowOf::memory_size);
    if (is_3d) {
      add(state.memories[1], layouts[1], work.shot, k, layers[1].rank(begin), layers[1].rank(end), RowOf::memory_size);
      add(state.memories[2], layouts[2], work.shot, k, begin, end, RowOf::memory_size);
    } else {
      add(state.memories[2], layouts[2], work.shot, k, layers[2].rank(begin * block) / block,
          layers[2].rank(end * block) / block, RowOf::memory_size);
    }
    ahead.spread_over(work.steps * (is_3d ? std::min(work.strip, end - begin) : 2));
    return ahead;
  }

  template <bool Electric>
  [[gnu::flatten, gnu::noinline]] static void update_row(Problem<Real> const& __restrict problem, int shot, int k,
                                                         int y, Step const& step, int begin, int end) {
    Row<K, block> const row(problem, shot, k, y, step);
    bool const in_layer = row.in_layer[0] || row.in_layer[1];
    int const plain_begin = problem.layers[2].low_end / block;
    int const plain_end =
        in_layer ? 0 : std::min(std::min(problem.layers[2].high_begin, problem.cells[2]) / block, end);
    int const* const taps = problem.first_taps + row.block;
    auto const advance = [](auto site) {
      if (Electric && !K::tabulated && site.has_snapshots()) site.prefetch_next_snapshots();
      site.advance();
    };
    for (int i = begin; i < end; ++i) {
      if (i >= plain_begin) {
        for (; i < plain_end && !((Electric || K::tabulated) && taps[i] != 0); ++i) {
          advance(InPlace<K, block, block, Electric, true>{problem, row, i, 0});
        }
        if (i == end) return;
      }
      advance(InPlace<K, block, block, Electric, false>{problem, row, i, 0});
    }
  }
};

}  // namespace undertow
